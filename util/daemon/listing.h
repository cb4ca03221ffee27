/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The list of sessions, in perf's layouts. */
#pragma once

#include "util/base/buffer.h"
#include "util/daemon/job.h"

struct listing {
	struct buffer *out;
	bool verbose;
	char separator; /* 0: for people */
	u64 now;
};

void listing__write(const struct listing *listing, const char *base, u64 started,
		    const struct jobs *jobs);
