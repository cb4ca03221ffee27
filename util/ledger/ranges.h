// SPDX-License-Identifier: GPL-2.0-or-later
/* Outstanding runs of pages, which may be released in any pieces. */
#pragma once

#include "util/base/arena.h"

#include <bsd/sys/tree.h>

struct range;

/* A zeroed one, with its stride set, is empty. */
struct ranges {
	RB_HEAD(range_tree, range) tree;
	u64 stride; /* from one page's number to the next */
	struct range *spare;
	struct arena memory;
};

/* What one block lost. */
struct range_cut {
	u32 site;
	u64 time; /* of its allocation */
	u64 pages;
	u64 start;
	bool is_rest; /* the block began before it */
	bool last;    /* nothing of the block is left */
};

void ranges__exit(struct ranges *ranges);
/* Nothing may be outstanding there. */
void ranges__add(struct ranges *ranges, u64 start, u32 pages, u32 site, u64 time);
bool ranges__holds(struct ranges *ranges, u64 page);
/* Calls back for each run. */
void ranges__walk(struct ranges *ranges, void (*visit)(void *ctx, const struct range_cut *run),
		  void *ctx);
/* Removes one outstanding piece of the span. Call until it returns false. */
bool ranges__cut(struct ranges *ranges, u64 start, u32 pages, struct range_cut *cut);
