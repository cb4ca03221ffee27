// SPDX-License-Identifier: GPL-2.0-or-later
/* The key `line`: where in the source the caller asked for the memory. */
#pragma once

#include "util/base/strlist.h"
#include "util/ledger/keys.h"

extern const struct key key_line;

/* Each takes the `lines` of a key_context, which is NULL until the key is first used. */
void line_finder__delete(struct line_finder *finder);
/* Adds one warning, if some callers went without a line. */
void line_finder__explain(const struct line_finder *finder, struct strlist *warnings);
/* Fails, and says what to supply, if lines were asked for and none was found. */
int line_finder__check(const struct line_finder *finder, struct error *err);
