// SPDX-License-Identifier: GPL-2.0-or-later
/* The ways to group allocations into rows. */
#pragma once

#include "util/event/flags.h"
#include "util/kmem/facts.h"
#include "util/report/table.h"
#include "util/session/stacks.h"

#define MAX_KEY_COLUMNS 4

/* What gives the numbers in facts their meaning. */
struct key_context {
	struct stacks *stacks;
	struct flag_names gfp;
};

struct key {
	u64 facts; /* a BIT() for each that `value` reads */
	/* Allocations with equal values share a row. Called once for each site. NULL: the one fact.
	 */
	u64 (*value)(struct key_context *ctx, const u64 *facts);
	/* Fills a cell for each column. NULL: the value is the one cell. */
	void (*show)(struct key_context *ctx, u64 value, struct table *table, union cell *cells);
	struct column columns[MAX_KEY_COLUMNS];
};

/* A caller with its address, function, offset and module: the event's own, or from the stack. */
extern const struct key key_call_site, key_page_caller;
extern const struct key key_pointer, key_pfn, key_order, key_migratetype, key_gfp;

u64 key__value(const struct key *key, struct key_context *ctx, const u64 *facts);
void key__add_columns(const struct key *key, struct table *table);
/* Returns the cell after those that it filled. */
union cell *key__show(const struct key *key, struct key_context *ctx, u64 value,
		      struct table *table, union cell *cells);
