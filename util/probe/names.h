/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What events are called. */
#pragma once

#include "util/base/intern.h"
#include "util/probe/binary.h"
#include "util/probe/definition.h"

/* The caller frees these. */
char *probe__default_group(const struct probe_definition *def, const struct binary *binary);
char *probe__default_name(const struct probe_definition *def, const char *function);
/* "GROUP:NAME" */
char *probe_event__full_name(const struct probe_event *event);

/*
 * Makes the names of one definition's events unique, with _1, _2 and so on, and adds them to
 * `taken`. Copies that record the same fields keep sharing theirs. Without `force`, a name that
 * is `installed` is an error. Both sets hold full names.
 */
int probe_events__name(struct probe_events *events, struct interner *taken,
		       const struct interner *installed, bool force, struct error *err);
