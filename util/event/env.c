// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/event/env.h"

#include "util/base/parse.h"

void tracing__exit(struct tracing *tracing)
{
	vec__for_each(format, &tracing->formats)
		format__exit(format);
	vec__exit(&tracing->formats);
	free(tracing->kallsyms);
	free(tracing->printk);
	*tracing = (struct tracing){ 0 };
}

void env__exit(struct env *env)
{
	free(env->hostname);
	free(env->release);
	free(env->tool_version);
	free(env->arch);
	free(env->cpu_model);
	free(env->cpu_id);
	strlist__exit(&env->cmdline);
	vec__for_each(node, &env->nodes)
		free(node->cpus);
	vec__exit(&env->nodes);
	vec__exit(&env->cpu_nodes);
	vec__for_each(object, &env->objects)
		free(object->name);
	vec__exit(&env->objects);
	tracing__exit(&env->tracing);
	*env = (struct env){ 0 };
}

bool env__release_before(const struct env *env, u64 major, u64 minor)
{
	const char *at = env->release ? env->release : "";
	u64 first, second;

	if (!scan_u64(&at, 10, &first) || *at++ != '.' || !scan_u64(&at, 10, &second))
		return false;
	return first < major || (first == major && second < minor);
}

int env__add_node(struct env *env, struct env_node node, struct error *err)
{
	AUTO(cpulist__exit) struct cpulist cpus = { 0 };

	vec__push(&env->nodes, node);
	if (parse_cpulist(node.cpus, &cpus, err))
		return -1;
	vec__for_each(cpu, &cpus) {
		vec__extend(&env->cpu_nodes, *cpu + 1);
		env->cpu_nodes.at[*cpu] = node.id + 1;
	}
	return 0;
}
