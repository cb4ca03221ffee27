// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/session/order.h"

#define STREAM_SHIFT 48
#define RUN_WEIGHT (sizeof(struct run) + sizeof(struct run_head))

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
	free(held->runs);
	free(held);
}

/* The run's last record is still to be used, so its chunk is released one turn later. */
void order__end_run(struct order *order)
{
	struct held_chunk *held = order->heap.at->run->held;

	order->heap.nr--;
	order__sink(order, order->heap.at[order->heap.nr]);
	order->held -= RUN_WEIGHT;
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

static void add_run(struct order *order, struct run *run)
{
	struct run_head head = { run->next->time, run };
	size_t at = order->heap.nr;

	vec__push(&order->heap, head);
	for (; at && run_head__before(head, order->heap.at[(at - 1) / 2]); at = (at - 1) / 2)
		order->heap.at[at] = order->heap.at[(at - 1) / 2];
	order->heap.at[at] = head;
	order->held += RUN_WEIGHT;
}

static void find_runs(struct order *order, struct held_chunk *held)
{
	const struct chunk *chunk = held->chunk;
	const struct chunk_entry *entry = chunk->entries.at, *end = entry + chunk->entries.nr;
	VEC(struct run) runs = { 0 };

	while (entry < end) {
		struct run run = { (u64)chunk->stream << STREAM_SHIFT | order->arrivals++, entry,
				   .data = chunk->data.at, .held = held };

		while (++entry < end && entry->time >= entry[-1].time)
			;
		run.end = entry;
		vec__push(&runs, run);
	}
	held->runs = runs.at;
	held->runs_left = runs.nr;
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
	struct held_chunk *held;

	keep_promises(order, chunk);
	if (!chunk->entries.nr) {
		order->release(order->ctx, chunk);
		return;
	}
	held = xcalloc(1, sizeof(*held));
	held->chunk = chunk;
	order->held += weight(chunk);
	find_runs(order, held);
	for (size_t i = 0; i < held->runs_left; i++)
		add_run(order, &held->runs[i]);
}

void order__flush(struct order *order)
{
	order->limit = UINT64_MAX;
}

static int compare_runs(const void *left, const void *right)
{
	const struct run_head *a = left, *b = right;

	return run_head__before(*b, *a) - run_head__before(*a, *b);
}

void order__relieve(struct order *order)
{
	/* A sorted array is still a heap. */
	vec__sort(&order->heap, compare_runs);
	if (order->heap.nr)
		order->limit = order->heap.at[order->heap.nr / 2].run->end[-1].time;
}
