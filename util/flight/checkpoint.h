/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The samples of a sampled recording whose memory is still outstanding. */
#pragma once

#include "util/base/allocator.h"
#include "util/event/evsel.h"
#include "util/flight/roll.h"
#include "util/live/capture.h"

#include <sys/queue.h>

struct kept_sample;
struct followed_event;

/* A zeroed one keeps nothing. */
struct checkpoint {
	struct evlist events;
	struct followed_event *followed; /* by evsel */
	struct map held[NR_ALLOCATORS];	 /* by address; by each page of a block */
	TAILQ_HEAD(, kept_sample) samples;
	u64 allocations;
	struct map unseen; /* how many slab samples went with no free event, by call site */
};

void checkpoint__start(struct checkpoint *checkpoint, const struct capture *capture);
void checkpoint__exit(struct checkpoint *checkpoint);
/* In time order. `epoch` rises whenever a module comes, starts or goes. */
void checkpoint__see(struct checkpoint *checkpoint, const u8 *record, const struct roll *roll,
		     u32 epoch);
/* Appends NOTE_CHECKPOINTs, none of which spans two epochs, and to `epochs` those that they are of.
 */
void checkpoint__write(const struct checkpoint *checkpoint, struct buffer *out, struct map *epochs);
