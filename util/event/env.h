// SPDX-License-Identifier: GPL-2.0-or-later
/* The machine that made a recording. What was not recorded is NULL or zero. */
#pragma once

#include "util/base/map.h"
#include "util/base/strlist.h"
#include "util/event/format.h"
#include "util/event/record.h"

#define ENV_BUILD_ID_MAX 20

struct env_object {
	char *name;
	u8 build_id[ENV_BUILD_ID_MAX];
	u8 build_id_size;
	u8 cpumode; /* PERF_RECORD_MISC_KERNEL or _USER */
};

struct env_node {
	u32 id;
	u64 total_kb;
	u64 free_kb;
	char *cpus;
};

/* What tracefs said. */
struct tracing {
	u32 page_size;
	u8 long_size; /* of the recording program, which may differ from the kernel's */
	char *kallsyms;
	char *printk;
	VEC(struct format) formats;
};

struct env {
	u64 features[FEATURE_BITS / 64]; /* those that were read or skipped */
	char *hostname;
	char *release;
	char *tool_version;
	char *arch;
	char *cpu_model;
	char *cpu_id;
	u32 cpus_available;
	u32 cpus_online;
	u64 total_kb;
	u64 first_sample_time;
	u64 last_sample_time;
	u64 wall_time; /* in ns, at the moment that the events' clock read `clock_time` */
	u64 clock_time;
	struct strlist cmdline;
	VEC(struct env_node) nodes;
	VEC(u32) cpu_nodes; /* by CPU: its node plus one */
	VEC(struct env_object) objects;
	struct tracing tracing;
};

void env__exit(struct env *env);
void tracing__exit(struct tracing *tracing);

/* Takes over the node's list of CPUs, even if that cannot be parsed. */
int env__add_node(struct env *env, struct env_node node, struct error *err);

static inline bool env__has(const struct env *env, unsigned int feature)
{
	return env->features[feature / 64] & BIT(feature % 64);
}

/* 4096 if it was not recorded. */
static inline u32 env__page_size(const struct env *env)
{
	return env->tracing.page_size ? env->tracing.page_size : 4096;
}

/* A CPU that no recorded topology places is on node 0. */
static inline u32 env__cpu_node(const struct env *env, u32 cpu)
{
	return cpu < env->cpu_nodes.nr && env->cpu_nodes.at[cpu] ? env->cpu_nodes.at[cpu] - 1 : 0;
}

/* False if the release is unknown. */
bool env__release_before(const struct env *env, u64 major, u64 minor);
