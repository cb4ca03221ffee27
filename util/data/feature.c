// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/data/feature.h"

#include "util/data/tracing.h"

#define MAX_NODES 1024
#define BUILD_ID_SLOT 24

static char *read_string(struct cursor *c)
{
	struct cursor text = cursor__part(c, cursor__u32(c));

	return xstrndup((const char *)text.at, cursor__left(&text));
}

static void replace(char **text, char *with)
{
	free(*text);
	*text = with;
}

void feature__read_build_id(struct env *env, struct record record)
{
	struct cursor *c = &record.body;
	struct env_object *object;
	const u8 *id;

	cursor__u32(c); /* the machine */
	id = cursor__take(c, BUILD_ID_SLOT);
	if (!id)
		return;
	object = vec__add(&env->objects);
	object->name = xstrndup((const char *)c->at, cursor__left(c));
	object->cpumode = record.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	object->build_id_size = ENV_BUILD_ID_MAX;
	if (record.misc & RECORD_MISC_BUILD_ID_SIZE)
		object->build_id_size = MIN(id[ENV_BUILD_ID_MAX], ENV_BUILD_ID_MAX);
	memcpy(object->build_id, id, object->build_id_size);
}

static void read_build_ids(struct env *env, struct cursor *c)
{
	while (cursor__left(c) >= RECORD_HEADER_SIZE) {
		struct record record = record__at(c->at, c->swap);

		if (record.size < RECORD_HEADER_SIZE || !cursor__take(c, record.size)) {
			c->overrun = true;
			return;
		}
		feature__read_build_id(env, record);
	}
}

static void read_cmdline(struct env *env, struct cursor *c)
{
	strlist__exit(&env->cmdline);
	for (u32 count = cursor__u32(c); count && !c->overrun; count--)
		vec__push(&env->cmdline, read_string(c));
}

/* An event is found by its first id; one without ids, by its place in the list. */
static void read_event_names(struct evlist *list, struct cursor *c)
{
	u32 count = cursor__u32(c);
	u32 attr_size = cursor__u32(c);

	for (u32 i = 0; i < count && !c->overrun; i++) {
		AUTO_FREE char *name = NULL;
		struct evsel *evsel;
		const u8 *ids;
		u32 nr_ids;

		cursor__take(c, attr_size);
		nr_ids = cursor__u32(c);
		name = read_string(c);
		ids = cursor__array(c, nr_ids, sizeof(u64));
		evsel = ids && nr_ids ? map__get_pointer(&list->by_id, load_u64(ids, c->swap))
				      : NULL;
		if (!evsel && count == list->nr)
			evsel = list->at[i];
		if (evsel && *name && !c->overrun)
			replace(&evsel->name, steal(name));
	}
}

static int read_nodes(struct env *env, struct cursor *c, struct error *err)
{
	u32 count = cursor__u32(c);

	if (env->nodes.nr)
		return 0;
	if (count > MAX_NODES)
		return error__set(err, "%u nodes are over the limit of %d", count, MAX_NODES);
	for (; count && !c->overrun; count--) {
		struct env_node node = { cursor__u32(c) };

		node.total_kb = cursor__u64(c);
		node.free_kb = cursor__u64(c);
		node.cpus = read_string(c);
		if (env__add_node(env, node, err))
			return -1;
	}
	return 0;
}

static char **text_of(struct env *env, u64 bit)
{
	switch (bit) {
	case FEATURE_HOSTNAME:
		return &env->hostname;
	case FEATURE_OSRELEASE:
		return &env->release;
	case FEATURE_VERSION:
		return &env->tool_version;
	case FEATURE_ARCH:
		return &env->arch;
	case FEATURE_CPUDESC:
		return &env->cpu_model;
	case FEATURE_CPUID:
		return &env->cpu_id;
	default:
		return NULL;
	}
}

static int read_body(struct source *source, u64 bit, struct cursor *c, struct error *err)
{
	struct env *env = &source->env;
	char **text = text_of(env, bit);

	switch (bit) {
	case FEATURE_TRACING_DATA:
		return tracing__read(&env->tracing, *c, &source->warnings, err);
	case FEATURE_NUMA_TOPOLOGY:
		return read_nodes(env, c, err);
	case FEATURE_BUILD_ID:
		read_build_ids(env, c);
		break;
	case FEATURE_NRCPUS:
		env->cpus_available = cursor__u32(c);
		env->cpus_online = cursor__u32(c);
		break;
	case FEATURE_TOTAL_MEM:
		env->total_kb = cursor__u64(c);
		break;
	case FEATURE_CMDLINE:
		read_cmdline(env, c);
		break;
	case FEATURE_EVENT_DESC:
		read_event_names(&source->evlist, c);
		break;
	case FEATURE_SAMPLE_TIME:
		env->first_sample_time = cursor__u64(c);
		env->last_sample_time = cursor__u64(c);
		break;
	case FEATURE_CLOCK_DATA:
		cursor__u64(c); /* version and clock */
		env->wall_time = cursor__u64(c);
		env->clock_time = cursor__u64(c);
		break;
	default:
		if (text)
			replace(text, read_string(c));
	}
	return 0;
}

bool feature__is_read(u64 bit)
{
	return (bit >= FEATURE_TRACING_DATA && bit <= FEATURE_EVENT_DESC) ||
	       bit == FEATURE_NUMA_TOPOLOGY || bit == FEATURE_SAMPLE_TIME ||
	       bit == FEATURE_CLOCK_DATA;
}

void feature__read(struct source *source, u64 bit, struct cursor body, u64 offset)
{
	struct error err = { "it is cut short" };

	if (bit >= FEATURE_BITS)
		return;
	source->env.features[bit / 64] |= BIT(bit % 64);
	/* perf leaves a feature empty when the machine has nothing to put in it. */
	if (!cursor__left(&body) || (!read_body(source, bit, &body, &err) && !body.overrun))
		return;
	if (bit == FEATURE_TRACING_DATA && !source->incomplete)
		source->incomplete = xasprintf("is damaged at offset %llu: %s", offset, err.text);
	else if (source->warnings.nr < FEATURE_BITS)
		strlist__addf(&source->warnings, "'%s', offset %llu: feature %llu is left out: %s",
			      source->name, offset, bit, err.text);
}
