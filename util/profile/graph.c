// SPDX-License-Identifier: GPL-2.0-or-later
/* Only branches above the limit are ever made: each level sorts its tails by their next frame. */
#include "util/profile/graph.h"

#define CHAIN_END 0

struct branch {
	u32 spot;
	u64 period;
	struct tail *tails;
	size_t count;
};

struct branches {
	struct branch *at;
	size_t nr;
	size_t room;
	u64 ended; /* the period of the tails that have no next frame */
};

/* Its symbol, or its address as text in the table's memory. */
static const char *spot__name(const struct spot *spot, struct table *table)
{
	char text[sizeof("0x") + 16];

	if (spot->symbol)
		return spot->symbol;
	snprintf(text, sizeof(text), "%#llx", spot->address);
	return table__text(table, text);
}

double event_profile__percent(const struct event_profile *event, u64 period)
{
	return event->total.period ? 100.0 * (double)period / (double)event->total.period : 0;
}

static u32 next_spot(const struct event_profile *event, const struct tail *tail)
{
	const struct trace *trace = interner__data(&event->traces, tail->trace);

	return tail->from < event_profile__depth(event, tail->trace) ? trace->chain[tail->from]
								     : CHAIN_END;
}

static int compare_tails(const void *a, const void *b, void *event)
{
	u32 left = next_spot(event, a), right = next_spot(event, b);

	return COMPARE(left, right);
}

static int compare_branches(const void *left, const void *right)
{
	const struct branch *a = left, *b = right;

	return COMPARE(b->period, a->period) ?: COMPARE(a->spot, b->spot);
}

/* Groups the tails by their next frame, and moves them past it. */
static struct branches divide(const struct graph_source *source, struct tail *tails, size_t count)
{
	const struct event_profile *event = source->event;
	struct branches branches = { 0 };

	qsort_r(tails, count, sizeof(*tails), compare_tails, (void *)event);
	for (struct tail *tail = tails; tail < tails + count;) {
		struct branch branch = { .spot = next_spot(event, tail), .tails = tail };

		for (; tail < tails + count && next_spot(event, tail) == branch.spot; tail++) {
			branch.period += event->weights.at[tail->trace - 1].period;
			branch.count++;
			tail->from++;
		}
		if (branch.spot == CHAIN_END)
			branches.ended = branch.period;
		else if (event_profile__percent(event, branch.period) >=
			 source->profile->options->graph_limit)
			vec__push(&branches, branch);
	}
	vec__sort(&branches, compare_branches);
	return branches;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_CHAIN_DEPTH
static void grow(struct tree *tree, const struct graph_source *source, u32 parent,
		 struct tail *tails, size_t count)
{
	struct branches branches = divide(source, tails, count);

	if (parent != NO_PARENT)
		tree->at[parent].self = event_profile__percent(source->event, branches.ended);
	for (size_t i = 0; i < branches.nr && *source->nodes_left; i++) {
		const struct branch *branch = &branches.at[i];
		const struct spot *spot = profile__spot(source->profile, branch->spot);
		u32 index = (u32)tree->nr;

		--*source->nodes_left;
		vec__push(tree,
			  (struct tree_node){
				  .name = spot__name(spot, source->names),
				  .total = event_profile__percent(source->event, branch->period),
				  .parent = parent,
			  });
		grow(tree, source, index, branch->tails, branch->count);
		tree->at[index].end = (u32)tree->nr;
	}
	vec__exit(&branches);
}

bool graph__build(struct tree *tree, const struct graph_source *source, struct tail *tails,
		  size_t count)
{
	if (count)
		grow(tree, source, NO_PARENT, tails, count);
	return *source->nodes_left;
}
