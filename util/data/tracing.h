// SPDX-License-Identifier: GPL-2.0-or-later
/* The tracing data: tracepoint formats, and what else perf copies from tracefs. */
#pragma once

#include "util/event/env.h"

/* Replaces `tracing` only if the formats could be read. One bad format is a warning. */
int tracing__read(struct tracing *tracing, struct cursor c, struct strlist *warnings,
		  struct error *err);
