// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/session/order.h"

#define STREAM_SHIFT 48

static u64 weight(const struct chunk *chunk)
{
	return chunk->data.nr + chunk->entries.nr * sizeof(*chunk->entries.at);
}

static void release_spent(struct order *order)
{
	struct held_chunk *held = steal(order->spent);

	if (!held)
		return;
	order->held -= weight(held->chunk);
	order->release(order->ctx, held->chunk);
	free(held);
}

/* The run's last record is still to be used, so its chunk is released one turn later. */
void order__end_run(struct order *order)
{
	struct held_chunk *held = order->heap.at[0].held;

	order->heap.at[0] = order->heap.at[--order->heap.nr];
	order->held -= sizeof(struct run);
	if (--held->runs_left)
		return;
	release_spent(order);
	order->spent = held;
}

void order__exit(struct order *order)
{
	while (order->heap.nr)
		order__end_run(order);
	release_spent(order);
	vec__exit(&order->heap);
	vec__exit(&order->promises);
}

static void add_run(struct order *order, struct held_chunk *held, const struct chunk_entry *first,
		    const struct chunk_entry *end)
{
	u64 rank = (u64)held->chunk->stream << STREAM_SHIFT | order->arrivals++;
	struct run run = { first->time, rank, first, end, held->chunk->data.at, held };
	size_t at = order->heap.nr;

	vec__push(&order->heap, run);
	for (; at && run__before(&run, &order->heap.at[(at - 1) / 2]); at = (at - 1) / 2)
		order->heap.at[at] = order->heap.at[(at - 1) / 2];
	order->heap.at[at] = run;
	order->held += sizeof(run);
	held->runs_left++;
}

static void keep_promises(struct order *order, const struct chunk *chunk)
{
	struct promise *promises;
	size_t kept = 0;

	order->added += chunk->data.nr;
	if (!order->promises.nr ||
	    order->promises.at[order->promises.nr - 1].settled != chunk->settled)
		vec__push(&order->promises,
			  (struct promise){ chunk->settled, order->added + order->lag });
	promises = order->promises.at;
	for (;
	     kept < order->promises.nr && (chunk->caught_up || promises[kept].due <= order->added);
	     kept++)
		order->limit = promises[kept].settled;
	order->promises.nr -= kept;
	memmove(promises, promises + kept, order->promises.nr * sizeof(*promises));
}

void order__add(struct order *order, struct chunk *chunk)
{
	const struct chunk_entry *first = chunk->entries.at, *end;
	struct held_chunk *held;

	keep_promises(order, chunk);
	if (!chunk->entries.nr) {
		order->release(order->ctx, chunk);
		return;
	}
	held = xcalloc(1, sizeof(*held));
	held->chunk = chunk;
	order->held += weight(chunk);
	end = first + chunk->entries.nr;
	for (const struct chunk_entry *entry = first + 1; entry < end; entry++) {
		if (entry->time < entry[-1].time) {
			add_run(order, held, first, entry);
			first = entry;
		}
	}
	add_run(order, held, first, end);
}

void order__flush(struct order *order)
{
	order->limit = UINT64_MAX;
}

static int compare_runs(const void *a, const void *b)
{
	return run__before(b, a) - run__before(a, b);
}

void order__relieve(struct order *order)
{
	/* A sorted array is still a heap. */
	vec__sort(&order->heap, compare_runs);
	if (order->heap.nr)
		order->limit = order->heap.at[order->heap.nr / 2].end[-1].time;
}
