// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/kmem/analysis.h"

#include "util/base/text.h"

static const struct tracepoint_handler *const handlers[NR_ALLOCATORS] = {
	[ALLOCATOR_SLAB] = slab_handlers,
	[ALLOCATOR_PAGE] = page_handlers,
};

static u64 recorded_allocators(const struct session *session)
{
	u64 found = 0;

	for (enum allocator a = 0; a < NR_ALLOCATORS; a++)
		for (const struct tracepoint_handler *handler = handlers[a]; handler->name;
		     handler++)
			if (session__tracepoint(session, handler->name))
				found |= BIT(a);
	return found;
}

static int no_events(const struct session *session, u64 asked, struct error *err)
{
	const char *name =
		asked && powerof2(asked) ? allocator__name(__builtin_ctzll(asked)) : NULL;

	if (name)
		return error__set(err,
				  "'%s' has no kmem events of the %s allocator; record them with "
				  "'kmperf kmem record --%s'",
				  session->source->name, name, name);
	return error__set(err, "'%s' has no kmem events; record them with 'kmperf kmem record'",
			  session->source->name);
}

static int choose(struct analysis *analysis, u64 asked, u64 preferred, struct error *err)
{
	u64 recorded = recorded_allocators(analysis->session);

	analysis->allocators = recorded & (asked		  ? asked
					   : preferred & recorded ? preferred
								  : recorded);
	if (!analysis->allocators)
		return session__need_formats(analysis->session, err)
			       ? -1
			       : no_events(analysis->session, recorded ? asked : 0, err);
	for (enum allocator a = 0; a < NR_ALLOCATORS; a++) {
		struct error missing;

		if ((asked & ~recorded & BIT(a)) && no_events(analysis->session, BIT(a), &missing))
			strlist__add(&analysis->warnings, missing.text);
	}
	return 0;
}

struct analysis *analysis__new(struct session *session, u64 asked, u64 preferred, struct error *err)
{
	AUTO(analysis__delete_p) struct analysis *analysis = xcalloc(1, sizeof(*analysis));
	void *contexts[NR_ALLOCATORS] = { &analysis->slab, &analysis->pages };

	analysis->session = session;
	analysis->keys.stacks = &session->stacks;
	for (enum allocator a = 0; a < NR_ALLOCATORS; a++)
		ledger__init(&analysis->ledgers[a], &analysis->keys);
	slab__init(&analysis->slab, session, &analysis->ledgers[ALLOCATOR_SLAB]);
	pages__init(&analysis->pages, session, &analysis->ledgers[ALLOCATOR_PAGE]);
	if (choose(analysis, asked, preferred, err))
		return NULL;
	for (enum allocator a = 0; a < NR_ALLOCATORS; a++)
		if (analysis__has(analysis, a) &&
		    session__bind(session, handlers[a], contexts[a], err) < 0)
			return NULL;
	return steal(analysis);
}

void analysis__delete(struct analysis *analysis)
{
	slab__exit(&analysis->slab);
	pages__exit(&analysis->pages);
	for (enum allocator a = 0; a < NR_ALLOCATORS; a++)
		ledger__exit(&analysis->ledgers[a]);
	flag_names__exit(&analysis->keys.gfp);
	strlist__exit(&analysis->warnings);
	free(analysis);
}

static int explain_emptiness(struct analysis *analysis, struct error *err)
{
	const struct session *session = analysis->session;
	const struct time_range *range = &session->options->time;

	if (range->start || range->end != UINT64_MAX) {
		strlist__add(&analysis->warnings, "no kmem event falls within --time, which takes "
						  "the recording's own timestamps");
		return 0;
	}
	if (session->source->incomplete || session->source->warnings.nr ||
	    session->coverage.damaged)
		return error__set(err, "no kmem event can be read: %s; copy or record it again",
				  session->warnings.at[0]);
	return no_events(session, 0, err);
}

int analysis__run(struct analysis *analysis, struct error *err)
{
	if (session__run(analysis->session, err))
		return -1;
	if (!analysis->slab.events)
		analysis->allocators &= ~BIT(ALLOCATOR_SLAB);
	if (!analysis->pages.events)
		analysis->allocators &= ~BIT(ALLOCATOR_PAGE);
	for (enum allocator a = 0; a < NR_ALLOCATORS; a++)
		ledger__finish(&analysis->ledgers[a]);
	return analysis->allocators ? 0 : explain_emptiness(analysis, err);
}

static void warn_of_scope(const struct session *session, struct strlist *warnings)
{
	const struct coverage *coverage = &session->coverage;
	bool per_task = coverage->per_task, backward = false, sampled = false;
	u32 online = session->source->env.cpus_online;

	vec__for_each(at, &session->source->evlist) {
		const struct evsel *evsel = *at;

		if (!evsel->format || strcmp(evsel->format->system, "kmem") != 0)
			continue;
		per_task |= evsel->attr.enable_on_exec;
		backward |= evsel->attr.write_backward;
		sampled |= evsel->attr.freq || evsel->attr.sample_period > 1;
	}
	if (per_task)
		strlist__add(warnings,
			     "a per-task recording misses the frees that other tasks and "
			     "interrupts make, so outstanding bytes are too high; record with -a");
	else if (coverage->cpus.nr && coverage->cpus.nr < online)
		strlist__addf(
			warnings,
			"only %zu of %u CPUs were recorded, so frees on the others are missed",
			coverage->cpus.nr, online);
	if (backward)
		strlist__add(warnings, "the rings were overwritten: older events are gone, and "
				       "each CPU covers its own span");
	if (sampled)
		strlist__add(warnings, "only some events were sampled (-c or -F), so totals are "
				       "too low and frees do not pair");
	if (coverage->late)
		strlist__addf(warnings, "%llu event%s came too late to be put in time order",
			      coverage->late, text__plural(coverage->late));
}

void analysis__describe(const struct analysis *analysis, struct report *report)
{
	const struct session *session = analysis->session;

	facts__add_number(&report->facts, "samples", COL_COUNT, session->coverage.samples);
	facts__add_number(&report->facts, "lost_events", COL_COUNT,
			  coverage__lost(&session->coverage));
	strlist__append(&report->warnings, &session->warnings);
	strlist__append(&report->warnings, &analysis->warnings);
	warn_of_scope(session, &report->warnings);
	for (enum allocator a = 0; a < NR_ALLOCATORS; a++) {
		u64 unseen = analysis->ledgers[a].total.tally.unseen_frees;

		if (unseen)
			strlist__addf(&report->warnings,
				      "%llu unseen %s free%s: some frees leave no event, so "
				      "outstanding bytes may be too high",
				      unseen, allocator__name(a), text__plural(unseen));
	}
	if (analysis__has(analysis, ALLOCATOR_PAGE) &&
	    ledger__wants(&analysis->ledgers[ALLOCATOR_PAGE], FACT_STACK) &&
	    !analysis->pages.has_stacks)
		strlist__add(&report->warnings, "page allocations have no call chains, so their "
						"callers are unknown; record with -g");
}
