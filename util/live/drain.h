// SPDX-License-Identifier: GPL-2.0-or-later
/* Taking rounds of records from the rings, on more threads as there are more CPUs. */
#pragma once

#include "util/base/worker.h"
#include "util/live/capture.h"

#define MAX_DRAIN_THREADS 16

/* One thread's share of the rings. */
struct drain_share {
	struct worker worker; /* not started for the first share, which is the caller's */
	struct cpu_ring *rings;
	size_t nr_rings;
	size_t round_share;
	u64 until;
	size_t bytes;
	u8 *to;
};

struct drain {
	struct drain_share shares[MAX_DRAIN_THREADS];
	size_t nr;
	u64 until; /* the latest round holds no later time */
};

/* `threads` counts the caller; 0 chooses by the number of CPUs. Call drain__exit() even on failure.
 */
int drain__start(struct drain *drain, size_t threads, size_t cpus, struct error *err);
void drain__exit(struct drain *drain);

/*
 * After capture__look(): appends the next round of the pass, without its mark; false when none
 * is left. A backlog is split by time into rounds of a few megabytes, as readers hold two.
 * The bytes are the same with any number of threads.
 */
bool drain__next_round(struct drain *drain, struct capture *capture, struct buffer *out);
