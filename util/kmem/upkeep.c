// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/kmem/upkeep.h"

#define FIRST_SWEEP 8192

static size_t gathered(const struct analysis *analysis)
{
	const struct session *session = analysis->session;
	size_t count = session->stacks.chains.items.nr + session->tasks.by_tid.nr;

	for (enum allocator a = 0; a < NR_ALLOCATORS; a++)
		count += analysis->books.ledgers[a].sites.nr -
			 analysis->books.ledgers[a].spare_sites.nr;
	return count;
}

/* These remember sites and the places of their rows. */
static void forget_shortcuts(struct analysis *analysis)
{
	memset(analysis->slab.recent, 0, sizeof(analysis->slab.recent));
	for (size_t i = 0; i < TWICE_RECENT; i++)
		analysis->slab.twice.recent[i].address = 0;
}

static void sweep(struct upkeep *upkeep)
{
	struct analysis *analysis = upkeep->analysis;
	struct session *session = analysis->session;
	AUTO(stacks__exit) struct stacks before = { .chains = session->stacks.chains };

	session->stacks.chains = (struct interner){ 0 };
	map__exit(&session->stack_of_chain);
	map__exit(&analysis->origins.context_of_stack);
	for (enum allocator a = 0; a < NR_ALLOCATORS; a++)
		ledger__sweep(&analysis->books.ledgers[a], &before);
	forget_shortcuts(analysis);
	tasks__sweep(&session->tasks);
	upkeep->sweep_at = gathered(analysis) * 3 / 2;
}

void upkeep__tidy(struct upkeep *upkeep, size_t slack)
{
	struct session *session = upkeep->analysis->session;

	session->tasks.most_names = session->cgroups.most_paths = MOST_LIVE_NAMES;
	if (gathered(upkeep->analysis) > upkeep->sweep_at + slack)
		sweep(upkeep);
}

void upkeep__run(struct upkeep *upkeep)
{
	struct analysis *analysis = upkeep->analysis;
	const struct map *answers = &analysis->books.keys.lessons.answers;

	if (!upkeep->taught && analysis->reconciliation.slabinfo.first) {
		reconciliation__teach(&analysis->reconciliation);
		upkeep->taught = true;
	}
	if (upkeep->answers != answers->nr) {
		upkeep->answers = answers->nr;
		for (enum allocator a = 0; a < NR_ALLOCATORS; a++)
			ledger__retie(&analysis->books.ledgers[a]);
		forget_shortcuts(analysis);
	}
	upkeep__tidy(upkeep, FIRST_SWEEP);
}

static void empty(struct objects *objects)
{
	objects__exit(objects);
	objects__init(objects);
}

void upkeep__zero(struct upkeep *upkeep)
{
	struct analysis *analysis = upkeep->analysis;
	u64 stride = analysis->pages.ranges.stride;

	empty(&analysis->slab.objects);
	for_each_kind_of_area(a)
		empty(&analysis->areas[a].objects);
	twice__exit(&analysis->slab.twice);
	analysis->slab.twice = (struct twice){ 0 };
	ranges__exit(&analysis->pages.ranges);
	analysis->pages.ranges = (struct ranges){ .stride = stride };
	for (enum allocator a = 0; a < NR_ALLOCATORS; a++)
		ledger__zero(&analysis->books.ledgers[a]);
}
