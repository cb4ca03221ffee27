// SPDX-License-Identifier: GPL-2.0-or-later
/* Whatever weakens the figures of a recording, in words. */
#pragma once

#include "util/kmem/analysis.h"

/* Whether frees were recorded only for some tasks or CPUs. */
bool caveats__partial_scope(const struct session *session);
/* The sentence that the recorder left under this tag, or NULL. */
const char *caveats__find(const struct session *session, const char *tag);
bool caveats__misses_silent_frees(const struct session *session);
void caveats__add(const struct analysis *analysis, struct strlist *warnings);
