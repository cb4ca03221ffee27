/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kinds of value that options take. A bad one is misuse, in the same words everywhere. */
#pragma once

#include "util/cli/cli.h"

u64 value__number(const struct argp_state *state, const char *option, const char *text);
/* From 1 to `highest`. */
u64 value__positive(const struct argp_state *state, const char *option, const char *text,
		    u64 highest);
u64 value__size(const struct argp_state *state, const char *option, const char *text);
/* In nanoseconds. */
u64 value__time(const struct argp_state *state, const char *option, const char *text);
/* Of --duration, which is above zero. */
u64 value__duration(const struct argp_state *state, const char *text);
/* From 0 to 100, with or without its sign. */
double value__percent(const struct argp_state *state, const char *option, const char *text);
/* A size, or a bare number of `unit`s, rounded up to a power of two of pages. */
size_t value__ring(const struct argp_state *state, const char *option, const char *text, u64 unit);

/* Options that commands share, though they share no parser. */
#define DURATION_OPTION(key)                                                                       \
	{                                                                                          \
		"duration", key, "TIME", 0, "Stop after this long, such as 10, 500ms or 5m"        \
	}
#define RING_OPTION                                                                                \
	{                                                                                          \
		"mmap-pages", 'm', "SIZE", 0, "Each CPU's ring, in pages or as a size such as 64M" \
	}
#define QUIET_OPTION                                                                               \
	{                                                                                          \
		"quiet", 'q', NULL, 0, "Print only warnings and errors"                            \
	}
