// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/event/names.h"

#include "util/base/alloc.h"

#include <string.h>

#define HARDWARE(id) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id
#define SOFTWARE(id) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id
#define CACHE(name, id, op, result)                                                                \
	{                                                                                          \
		name, NULL, PERF_TYPE_HW_CACHE,                                                    \
			PERF_COUNT_HW_CACHE_##id | PERF_COUNT_HW_CACHE_OP_##op << 8 |              \
				PERF_COUNT_HW_CACHE_RESULT_##result << 16                          \
	}
#define CACHE_EVENTS(name, id)                                                                     \
	CACHE(name "-loads", id, READ, ACCESS), CACHE(name "-load-misses", id, READ, MISS),        \
		CACHE(name "-stores", id, WRITE, ACCESS),                                          \
		CACHE(name "-store-misses", id, WRITE, MISS),                                      \
		CACHE(name "-prefetches", id, PREFETCH, ACCESS),                                   \
		CACHE(name "-prefetch-misses", id, PREFETCH, MISS)

const struct event_name event_names[] = {
	{ "cycles", "cpu-cycles", HARDWARE(CPU_CYCLES) },
	{ "instructions", NULL, HARDWARE(INSTRUCTIONS) },
	{ "cache-references", NULL, HARDWARE(CACHE_REFERENCES) },
	{ "cache-misses", NULL, HARDWARE(CACHE_MISSES) },
	{ "branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS) },
	{ "branch-misses", NULL, HARDWARE(BRANCH_MISSES) },
	{ "bus-cycles", NULL, HARDWARE(BUS_CYCLES) },
	{ "stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND) },
	{ "stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND) },
	{ "ref-cycles", NULL, HARDWARE(REF_CPU_CYCLES) },
	{ "cpu-clock", NULL, SOFTWARE(CPU_CLOCK) },
	{ "task-clock", NULL, SOFTWARE(TASK_CLOCK) },
	{ "page-faults", "faults", SOFTWARE(PAGE_FAULTS) },
	{ "context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES) },
	{ "cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS) },
	{ "minor-faults", NULL, SOFTWARE(PAGE_FAULTS_MIN) },
	{ "major-faults", NULL, SOFTWARE(PAGE_FAULTS_MAJ) },
	{ "alignment-faults", NULL, SOFTWARE(ALIGNMENT_FAULTS) },
	{ "emulation-faults", NULL, SOFTWARE(EMULATION_FAULTS) },
	{ "dummy", NULL, SOFTWARE(DUMMY) },
	{ "bpf-output", NULL, SOFTWARE(BPF_OUTPUT) },
	{ "cgroup-switches", NULL, SOFTWARE(CGROUP_SWITCHES) },
	CACHE_EVENTS("L1-dcache", L1D),
	CACHE_EVENTS("L1-icache", L1I),
	CACHE_EVENTS("LLC", LL),
	CACHE_EVENTS("dTLB", DTLB),
	CACHE_EVENTS("iTLB", ITLB),
	CACHE_EVENTS("branch", BPU),
	CACHE_EVENTS("node", NODE),
	{ 0 },
};

const struct event_name *event_name__find(const char *name)
{
	for (const struct event_name *known = event_names; known->name; known++)
		if (!strcmp(name, known->name) || (known->alias && !strcmp(name, known->alias)))
			return known;
	return NULL;
}

static char *plain_name(const struct perf_event_attr *attr)
{
	u64 config = attr->config;

	for (const struct event_name *known = event_names; known->name; known++)
		if (known->type == attr->type && known->config == config)
			return xstrdup(known->name);
	if (attr->type == PERF_TYPE_TRACEPOINT)
		return xasprintf("tracepoint/%llu", config);
	if (attr->type == PERF_TYPE_RAW)
		return xasprintf("r%llx", config);
	return xasprintf("type%u/config=%#llx/", attr->type, config);
}

char *event_name__of_attr(const struct perf_event_attr *attr)
{
	AUTO_FREE char *name = plain_name(attr);

	if (attr->exclude_user == attr->exclude_kernel)
		return steal(name);
	return xasprintf("%s:%c", name, attr->exclude_kernel ? 'u' : 'k');
}
