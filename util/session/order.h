// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Puts records in time order, without copying them, by merging the ascending
 * runs that each chunk already holds. Equal times keep the order of the file.
 */
#pragma once

#include "util/event/source.h"

#define ORDER_PREFETCH 1536 /* bytes */
#define ORDER_AHEAD 4	    /* records */

struct held_chunk {
	struct chunk *chunk;
	struct run *runs;
	size_t runs_left;
};

struct run {
	u64 rank; /* stream, then arrival */
	const struct chunk_entry *next;
	const struct chunk_entry *end;
	const u8 *data;
	struct held_chunk *held;
};

/* Small, since these are what the heap moves. */
struct run_head {
	u64 time; /* of the run's `next` */
	struct run *run;
};

struct promise {
	u64 settled;
	u64 due; /* when `added` reaches this */
};

struct order {
	VEC(struct run_head) heap;
	u64 arrivals;
	u64 limit; /* records up to this time may go */
	u64 held;  /* bytes */
	u64 added;
	u64 lag; /* bytes that must follow a chunk before its `settled` is believed */
	VEC(struct promise) promises;
	struct held_chunk *spent;
	void (*release)(void *ctx, struct chunk *chunk);
	void *ctx;
};

/* Set `release`, `ctx` and `lag` in a zeroed order. Exit releases what is still held. */
void order__exit(struct order *order);
/* Takes the chunk until its last record has gone. */
void order__add(struct order *order, struct chunk *chunk);
/* Lets everything go. */
void order__flush(struct order *order);
/* Lets the earlier half of the runs go, settled or not, to bound memory. */
void order__relieve(struct order *order);

struct ordered {
	const struct chunk_entry *entry;
	const u8 *record;
	const struct held_chunk *from;
	const struct chunk_entry *ahead; /* a little later in the same chunk; may be NULL */
};

void order__end_run(struct order *order);

static inline bool run_head__before(struct run_head a, struct run_head b)
{
	return unlikely(a.time == b.time) ? a.run->rank < b.run->rank : a.time < b.time;
}

static inline void order__sink(struct order *order, struct run_head head)
{
	struct run_head *heap = order->heap.at;
	size_t at = 0, nr = order->heap.nr;

	for (size_t child = 1; child < nr; at = child, child = 2 * at + 1) {
		child += child + 1 < nr && run_head__before(heap[child + 1], heap[child]);
		if (!run_head__before(heap[child], head))
			break;
		heap[at] = heap[child];
	}
	heap[at] = head;
}

/* The next record that may go, which stays valid until the next call. */
static inline bool order__next(struct order *order, struct ordered *out)
{
	struct run *run;

	if (unlikely(!order->heap.nr || order->heap.at->time > order->limit))
		return false;
	run = order->heap.at->run;
	*out = (struct ordered){ run->next, run->data + run->next->offset, run->held,
				 run->end - run->next > ORDER_AHEAD ? run->next + ORDER_AHEAD
								    : NULL };
	/* Another core read these bytes, megabytes ago. */
	__builtin_prefetch((const void *)((uintptr_t)out->record + ORDER_PREFETCH), 0, 0);
	__builtin_prefetch((const void *)((uintptr_t)out->record + ORDER_PREFETCH + 64), 0, 0);
	__builtin_prefetch((const void *)((uintptr_t)run->next + ORDER_PREFETCH / 4), 0, 0);
	if (unlikely(++run->next == run->end))
		order__end_run(order);
	else
		order__sink(order, (struct run_head){ run->next->time, run });
	return true;
}
