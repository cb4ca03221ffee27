// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/session/order.h"

#define STREAM_SHIFT 48
#define RUN_WEIGHT (sizeof(struct run) + sizeof(struct run_head))

#define PREFETCH_ENTRIES 24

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
	u64 file_offset;
	struct held_chunk *held;
};

static inline bool run_head__before(struct run_head a, struct run_head b)
{
	return unlikely(a.time == b.time) ? a.run->rank < b.run->rank : a.time < b.time;
}

/* Puts `head` in place of the first. */
static inline void sink(struct run_head *heap, size_t nr, struct run_head head)
{
	size_t at = 0;

	for (size_t child = 1; child < nr; at = child, child = 2 * at + 1) {
		child += child + 1 < nr && run_head__before(heap[child + 1], heap[child]);
		if (!run_head__before(heap[child], head))
			break;
		heap[at] = heap[child];
	}
	heap[at] = head;
}

static u64 weight(const struct chunk *chunk)
{
	return chunk->data.nr + chunk->entries.nr * sizeof(*chunk->entries.at);
}

static void end_run(struct order *order)
{
	struct held_chunk *held = order->heap.at->run->held;

	order->heap.nr--;
	sink(order->heap.at, order->heap.nr, order->heap.at[order->heap.nr]);
	order->held -= RUN_WEIGHT;
	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): no run of a freed chunk is in the heap. */
	if (--held->runs_left)
		return;
	order->held -= weight(held->chunk);
	order->release(order->ctx, held->chunk);
	free(held->runs);
	free(held);
}

void order__exit(struct order *order)
{
	while (order->heap.nr)
		end_run(order);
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
				   .data = chunk->data.at, .file_offset = chunk->file_offset,
				   .held = held };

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

size_t order__take(struct order *order, struct ordered *out, size_t room)
{
	struct run_head *heap = order->heap.at;
	size_t taken = 0;

	while (taken < room && order->heap.nr && heap->time <= order->limit) {
		struct run *run = heap->run;
		const struct chunk_entry *entry = run->next++;

		out[taken++] = (struct ordered){ run->data + entry->offset, entry->time,
						 run->file_offset + entry->offset, entry->evsel,
						 entry->is_sample };
		__builtin_prefetch(
			(const void *)((uintptr_t)entry + PREFETCH_ENTRIES * sizeof(*entry)));
		/* Another core read these slots last. */
		__builtin_prefetch(
			(const void *)((uintptr_t)(out + taken) + PREFETCH_ENTRIES * sizeof(*out)),
			1);
		if (unlikely(run->next == run->end))
			end_run(order);
		else
			sink(heap, order->heap.nr, (struct run_head){ run->next->time, run });
	}
	return taken;
}
