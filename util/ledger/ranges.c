// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/ledger/ranges.h"

struct range {
	RB_ENTRY(range) link;
	u64 start;
	u64 time;
	u32 pages : 31;
	u32 is_rest : 1;
	u32 site;
	u32 *pieces; /* of a block that was split in the middle: how many are left */
};

static int compare_ranges(const struct range *a, const struct range *b)
{
	return COMPARE(a->start, b->start);
}

RB_GENERATE_INTERNAL(range_tree, range, link, compare_ranges, UNUSED static)

static bool drop_piece(struct range *range)
{
	if (range->pieces && --*range->pieces)
		return false;
	free(range->pieces);
	return true;
}

void ranges__exit(struct ranges *ranges)
{
	struct range *range;

	RB_FOREACH(range, range_tree, &ranges->tree)
		drop_piece(range);
	arena__exit(&ranges->memory);
}

void ranges__walk(struct ranges *ranges, void (*visit)(void *ctx, const struct range_cut *run),
		  void *ctx)
{
	struct range *range;

	RB_FOREACH(range, range_tree, &ranges->tree)
		visit(ctx, &(struct range_cut){ range->site, range->time, range->pages,
						range->start, range->is_rest });
}

static void insert(struct ranges *ranges, struct range value)
{
	struct range *range = ranges->spare;

	if (range)
		ranges->spare = RB_LEFT(range, link);
	else
		range = arena__alloc(&ranges->memory, sizeof(*range));
	*range = value;
	RB_INSERT(range_tree, &ranges->tree, range);
}

void ranges__add(struct ranges *ranges, u64 start, u32 pages, u32 site, u64 time)
{
	insert(ranges,
	       (struct range){ .start = start, .time = time, .pages = pages, .site = site });
}

static u64 end_of(const struct ranges *ranges, const struct range *range)
{
	return range->start + range->pages * ranges->stride;
}

static struct range *find_overlap(struct ranges *ranges, u64 start, u64 end)
{
	struct range *range = RB_ROOT(&ranges->tree);

	while (range && (range->start >= end || end_of(ranges, range) <= start))
		range = range->start >= end ? RB_LEFT(range, link) : RB_RIGHT(range, link);
	return range;
}

bool ranges__holds(struct ranges *ranges, u64 page)
{
	return find_overlap(ranges, page, page + 1);
}

bool ranges__cut(struct ranges *ranges, u64 start, u32 pages, struct range_cut *cut)
{
	u64 end = start + pages * ranges->stride;
	struct range *range = find_overlap(ranges, start, end);
	struct range tail;
	u32 before, after;

	if (!range)
		return false;
	before = start > range->start ? (u32)((start - range->start) / ranges->stride) : 0;
	after = end < end_of(ranges, range) ? (u32)((end_of(ranges, range) - end) / ranges->stride)
					    : 0;
	*cut = (struct range_cut){ range->site, range->time, range->pages - before - after,
				   range->start + before * ranges->stride,
				   range->is_rest || before };
	if (before && after) {
		if (!range->pieces)
			range->pieces = xmemdup(&(u32){ 1 }, sizeof(u32));
		++*range->pieces;
	}
	tail = *range;
	tail.start = end_of(ranges, range) - after * ranges->stride;
	tail.pages = after;
	tail.is_rest = true;
	range->pages = before;
	if (!before) {
		cut->last = !after && drop_piece(range);
		RB_REMOVE(range_tree, &ranges->tree, range);
		RB_LEFT(range, link) = ranges->spare;
		ranges->spare = range;
	}
	if (after)
		insert(ranges, tail);
	return true;
}
