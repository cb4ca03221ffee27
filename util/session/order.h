// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Puts records in time order, without copying them, by merging the ascending
 * runs that each chunk already holds. Equal times keep the order of the file.
 */
#pragma once

#include "util/event/source.h"

struct held_chunk {
	struct chunk *chunk;
	size_t runs_left;
};

struct run {
	u64 time; /* of `next` */
	u64 rank; /* stream, then arrival */
	const struct chunk_entry *next;
	const struct chunk_entry *end;
	const u8 *data;
	struct held_chunk *held;
};

struct promise {
	u64 settled;
	u64 due; /* when `added` reaches this */
};

struct order {
	VEC(struct run) heap;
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
};

void order__end_run(struct order *order);

static inline bool run__before(const struct run *a, const struct run *b)
{
	return a->time < b->time || (a->time == b->time && a->rank < b->rank);
}

static inline void order__sink_top(struct order *order)
{
	struct run *heap = order->heap.at;

	for (size_t at = 0, child = 1; child < order->heap.nr; at = child, child = 2 * at + 1) {
		struct run sunk;

		if (child + 1 < order->heap.nr && run__before(&heap[child + 1], &heap[child]))
			child++;
		if (!run__before(&heap[child], &heap[at]))
			break;
		sunk = heap[at];
		heap[at] = heap[child];
		heap[child] = sunk;
	}
}

/* The next record that may go, which stays valid until the next call. */
static inline bool order__next(struct order *order, struct ordered *out)
{
	struct run *top = order->heap.at;

	if (unlikely(!order->heap.nr || top->time > order->limit))
		return false;
	*out = (struct ordered){ top->next, top->data + top->next->offset, top->held };
	if (unlikely(++top->next == top->end))
		order__end_run(order);
	else
		top->time = top->next->time;
	order__sink_top(order);
	return true;
}
