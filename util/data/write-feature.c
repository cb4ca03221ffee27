// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/data/write-feature.h"

#include "util/base/parse.h"

#define NAME_ALIGN 64
#define BUILD_ID_BYTES 20

void tracing_texts__exit(struct tracing_texts *texts)
{
	buffer__exit(&texts->header_page);
	buffer__exit(&texts->header_event);
	buffer__exit(&texts->printk_formats);
}

void feature_set__exit(struct feature_set *set)
{
	for (size_t bit = 0; bit < FEATURE_BITS; bit++)
		buffer__exit(&set->body[bit]);
}

static size_t padded_size(const char *text)
{
	return ROUND_UP(strlen(text) + 1, NAME_ALIGN);
}

static void put_padded(struct buffer *out, const char *text)
{
	buffer__put(out, text, strlen(text));
	buffer__zeros(out, padded_size(text) - strlen(text));
}

/* Adds one to the u32 count that lies at `offset`. */
static void count_one(struct buffer *out, size_t offset)
{
	u32 count = load_u32(out->at + offset, false) + 1;

	memcpy(out->at + offset, &count, sizeof(count));
}

void feature_set__string(struct feature_set *set, enum feature bit, const char *text)
{
	buffer__u32(&set->body[bit], (u32)padded_size(text));
	put_padded(&set->body[bit], text);
}

void feature_set__strings(struct feature_set *set, enum feature bit, const struct strlist *texts)
{
	buffer__u32(&set->body[bit], (u32)texts->nr);
	vec__for_each(text, texts)
		feature_set__string(set, bit, *text);
}

void feature_set__numa_node(struct feature_set *set, u32 node, u64 total_kb, u64 free_kb,
			    const char *cpus)
{
	struct buffer *out = &set->body[FEATURE_NUMA_TOPOLOGY];

	if (!out->nr)
		buffer__u32(out, 0);
	count_one(out, 0);
	buffer__u32(out, node);
	buffer__u64(out, total_kb);
	buffer__u64(out, free_kb);
	feature_set__string(set, FEATURE_NUMA_TOPOLOGY, cpus);
}

void feature_set__build_id(struct feature_set *set, u16 cpumode, const u8 *id, u8 size,
			   const char *name)
{
	struct {
		struct perf_event_header header;
		s32 pid;
		u8 id[BUILD_ID_BYTES];
		u8 size;
		u8 spare[3];
	} entry = { .pid = -1, .size = MIN(size, BUILD_ID_BYTES) };
	struct buffer *out = &set->body[FEATURE_BUILD_ID];
	size_t before = out->nr;

	if (!size)
		return;
	entry.header.misc = cpumode | RECORD_MISC_BUILD_ID_SIZE;
	entry.header.size = (u16)(sizeof(entry) + padded_size(name));
	memcpy(entry.id, id, entry.size);
	buffer__put(out, &entry, sizeof(entry));
	put_padded(out, name);
	/* A module may be loaded many times. */
	if (cpumode == PERF_RECORD_MISC_KERNEL &&
	    memmem(out->at, before, out->at + before, out->nr - before))
		out->nr = before;
}

void feature_set__clock(struct feature_set *set, u32 clockid, u64 resolution, u64 wall, u64 now)
{
	struct buffer *out = &set->body[FEATURE_CLOCK_DATA];
	const u32 version = 1;

	buffer__u64(&set->body[FEATURE_CLOCKID], resolution);
	buffer__u32(out, version);
	buffer__u32(out, clockid);
	buffer__u64(out, wall);
	buffer__u64(out, now);
}

void feature_set__events(struct feature_set *set, const struct written_event *events, size_t nr)
{
	struct buffer *out = &set->body[FEATURE_EVENT_DESC];

	buffer__u32(out, (u32)nr);
	buffer__u32(out, WRITTEN_ATTR_SIZE);
	for (const struct written_event *event = events; event < events + nr; event++) {
		buffer__put(out, event->attr, WRITTEN_ATTR_SIZE);
		buffer__u32(out, (u32)event->nr_ids);
		feature_set__string(set, FEATURE_EVENT_DESC, event->name);
		buffer__put(out, event->ids, event->nr_ids * sizeof(u64));
	}
}

static void put_word(struct buffer *out, const char *word)
{
	buffer__put(out, word, strlen(word) + 1);
}

static void put_sized(struct buffer *out, const void *data, size_t size)
{
	buffer__u64(out, size);
	buffer__put(out, data, size);
}

/* Writes the formats of one system, each once. */
static void put_system(struct buffer *out, const char *system, const struct written_event *events,
		       size_t nr)
{
	AUTO_FREE char *prefix = xasprintf("%s:", system);
	size_t count_at = out->nr;

	buffer__u32(out, 0);
	for (size_t i = 0; i < nr; i++) {
		bool wanted = events[i].format && starts_with(events[i].name, prefix);

		for (size_t j = 0; wanted && j < i; j++)
			wanted = !events[j].format ||
				 events[j].attr->config != events[i].attr->config;
		if (wanted) {
			count_one(out, count_at);
			put_sized(out, events[i].format, strlen(events[i].format));
		}
	}
}

static void put_systems(struct buffer *out, const struct written_event *events, size_t nr)
{
	AUTO(strlist__exit) struct strlist systems = { 0 };

	for (size_t i = 0; i < nr; i++) {
		AUTO_FREE char *system = xstrndup(events[i].name, strcspn(events[i].name, ":"));

		if (events[i].format && strcmp(system, "ftrace") != 0 &&
		    !strlist__has(&systems, system))
			strlist__add(&systems, system);
	}
	/* The format gives ftrace's own events a place of their own. */
	put_system(out, "ftrace", events, nr);
	buffer__u32(out, (u32)systems.nr);
	vec__for_each(system, &systems) {
		put_word(out, *system);
		put_system(out, *system, events, nr);
	}
}

void feature_set__tracing_data(struct feature_set *set, const struct tracing_texts *texts,
			       const struct written_event *events, size_t nr)
{
	struct buffer *out = &set->body[FEATURE_TRACING_DATA];
	const u8 magic[] = { 0x17, 0x08, 0x44 }, machine[] = { HOST_BIG_ENDIAN, sizeof(long) };

	buffer__put(out, magic, sizeof(magic));
	put_word(out, "tracing0.6");
	buffer__put(out, machine, sizeof(machine));
	buffer__u32(out, texts->page_size);
	put_word(out, "header_page");
	put_sized(out, texts->header_page.at, texts->header_page.nr);
	put_word(out, "header_event");
	put_sized(out, texts->header_event.at, texts->header_event.nr);
	put_systems(out, events, nr);
	buffer__u32(out, 0); /* kallsyms */
	buffer__u32(out, (u32)texts->printk_formats.nr);
	buffer__put(out, texts->printk_formats.at, texts->printk_formats.nr);
	buffer__u64(out, 0); /* saved command lines */
}

void feature_set__encode(const struct feature_set *set, u64 offset, struct buffer *out)
{
	const struct buffer *const end = set->body + FEATURE_BITS;
	u64 next = offset + out->nr;

	for (const struct buffer *body = set->body; body < end; body++)
		next += body->nr ? 2 * sizeof(u64) : 0;
	for (const struct buffer *body = set->body; body < end; body++) {
		if (!body->nr)
			continue;
		buffer__u64(out, next);
		buffer__u64(out, body->nr);
		next += body->nr;
	}
	for (const struct buffer *body = set->body; body < end; body++)
		buffer__put(out, body->at, body->nr);
}
