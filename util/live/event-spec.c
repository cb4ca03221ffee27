// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/live/event-spec.h"

#include "util/live/tracefs.h"

#define HARDWARE(id) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id
#define SOFTWARE(id) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id

static const struct named_event {
	const char *name;
	u32 type;
	u64 config;
} named_events[] = {
	{ "cycles", HARDWARE(CPU_CYCLES) },
	{ "cpu-cycles", HARDWARE(CPU_CYCLES) },
	{ "instructions", HARDWARE(INSTRUCTIONS) },
	{ "cache-references", HARDWARE(CACHE_REFERENCES) },
	{ "cache-misses", HARDWARE(CACHE_MISSES) },
	{ "branches", HARDWARE(BRANCH_INSTRUCTIONS) },
	{ "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS) },
	{ "branch-misses", HARDWARE(BRANCH_MISSES) },
	{ "bus-cycles", HARDWARE(BUS_CYCLES) },
	{ "stalled-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND) },
	{ "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND) },
	{ "stalled-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND) },
	{ "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND) },
	{ "ref-cycles", HARDWARE(REF_CPU_CYCLES) },
	{ "cpu-clock", SOFTWARE(CPU_CLOCK) },
	{ "task-clock", SOFTWARE(TASK_CLOCK) },
	{ "page-faults", SOFTWARE(PAGE_FAULTS) },
	{ "faults", SOFTWARE(PAGE_FAULTS) },
	{ "minor-faults", SOFTWARE(PAGE_FAULTS_MIN) },
	{ "major-faults", SOFTWARE(PAGE_FAULTS_MAJ) },
	{ "context-switches", SOFTWARE(CONTEXT_SWITCHES) },
	{ "cs", SOFTWARE(CONTEXT_SWITCHES) },
	{ "cpu-migrations", SOFTWARE(CPU_MIGRATIONS) },
	{ "migrations", SOFTWARE(CPU_MIGRATIONS) },
	{ "alignment-faults", SOFTWARE(ALIGNMENT_FAULTS) },
	{ "emulation-faults", SOFTWARE(EMULATION_FAULTS) },
	{ "cgroup-switches", SOFTWARE(CGROUP_SWITCHES) },
	{ "dummy", SOFTWARE(DUMMY) },
};

/* A cache event is CACHE-ACCESS, as in "LLC-load-misses". */
static const char *const caches[] = {
	[PERF_COUNT_HW_CACHE_L1D] = "L1-dcache", [PERF_COUNT_HW_CACHE_L1I] = "L1-icache",
	[PERF_COUNT_HW_CACHE_LL] = "LLC",	 [PERF_COUNT_HW_CACHE_DTLB] = "dTLB",
	[PERF_COUNT_HW_CACHE_ITLB] = "iTLB",	 [PERF_COUNT_HW_CACHE_BPU] = "branch",
	[PERF_COUNT_HW_CACHE_NODE] = "node",
};

static const char *const cache_accesses[][PERF_COUNT_HW_CACHE_RESULT_MAX] = {
	[PERF_COUNT_HW_CACHE_OP_READ] = { "-loads", "-load-misses" },
	[PERF_COUNT_HW_CACHE_OP_WRITE] = { "-stores", "-store-misses" },
	[PERF_COUNT_HW_CACHE_OP_PREFETCH] = { "-prefetches", "-prefetch-misses" },
};

static bool find_cache_event(const char *name, struct event_spec *spec)
{
	for (u64 cache = 0; cache < ARRAY_SIZE(caches); cache++) {
		size_t length = strlen(caches[cache]);

		if (strncmp(name, caches[cache], length) != 0)
			continue;
		for (u64 i = 0; i < 2 * ARRAY_SIZE(cache_accesses); i++) {
			if (strcmp(name + length, cache_accesses[i / 2][i % 2]) != 0)
				continue;
			*spec = (struct event_spec){ .type = PERF_TYPE_HW_CACHE,
						     .config =
							     cache | (i / 2) << 8 | (i % 2) << 16 };
			return true;
		}
	}
	return false;
}

static bool find_named_event(const char *name, struct event_spec *spec)
{
	for (size_t i = 0; i < ARRAY_SIZE(named_events); i++) {
		const struct named_event *known = &named_events[i];

		if (!strcmp(name, known->name)) {
			*spec = (struct event_spec){ .type = known->type, .config = known->config };
			return true;
		}
	}
	return find_cache_event(name, spec);
}

int event_specs__add_tracepoint(struct event_specs *specs, const char *name, struct error *err)
{
	struct event_spec spec = { .type = PERF_TYPE_TRACEPOINT };

	if (tracepoints__describe(name, &spec.config, &spec.format, err))
		return -1;
	spec.name = xstrdup(name);
	vec__push(specs, spec);
	return 0;
}

static int add_tracepoints(struct event_specs *specs, const char *system, const char *event,
			   struct error *err)
{
	AUTO(strlist__exit) struct strlist names = { 0 };

	if (tracepoints__match(system, event, &names, err))
		return -1;
	if (!names.nr)
		return error__set(err,
				  "this kernel has no tracepoint '%s:%s'; available_events in "
				  "tracefs lists those it has",
				  system, event);
	vec__for_each(name, &names) {
		if (event_specs__add_tracepoint(specs, *name, err))
			return -1;
	}
	return 0;
}

static int parse_one(struct event_specs *specs, const char *text, struct error *err)
{
	AUTO_FREE char *copy = xstrdup(text);
	char *modifiers = copy;
	const char *word = strsep(&modifiers, ":");
	size_t first = specs->nr;
	struct event_spec named;

	if (find_named_event(word, &named)) {
		named.name = xstrdup(text);
		vec__push(specs, named);
	} else if (!modifiers) {
		return error__set(err,
				  "unknown event '%s'; give a tracepoint such as kmem:kmalloc, or "
				  "a name such as cycles or cpu-clock",
				  text);
	} else if (add_tracepoints(specs, word, strsep(&modifiers, ":"), err)) {
		return -1;
	}
	if (!modifiers)
		return 0;
	if (!*modifiers || modifiers[strspn(modifiers, "uk")])
		return error__set(
			err,
			"unknown modifier in event '%s'; use :u for user code or :k for the kernel",
			text);
	for (size_t i = first; i < specs->nr; i++) {
		specs->at[i].exclude_user = !strchr(modifiers, 'u');
		specs->at[i].exclude_kernel = !strchr(modifiers, 'k');
	}
	return 0;
}

int event_specs__parse(struct event_specs *specs, const char *list, struct error *err)
{
	AUTO(strlist__exit) struct strlist texts = { 0 };

	strlist__split(&texts, list, ", ");
	if (!texts.nr)
		return error__set(err, "'%s' names no event", list);
	vec__for_each(text, &texts) {
		if (parse_one(specs, *text, err))
			return -1;
	}
	return 0;
}

void filter__narrow(char **filter, const char *condition)
{
	AUTO_FREE char *old = *filter;

	*filter = old ? xasprintf("(%s) && (%s)", old, condition) : xstrdup(condition);
}

void event_specs__exit(struct event_specs *specs)
{
	vec__for_each(spec, specs) {
		free(spec->name);
		free(spec->format);
		free(spec->filter);
	}
	vec__exit(specs);
}
