// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/flight/checkpoint.h"

#include "util/event/sample.h"

#include <bsd/string.h>

#define NOTE_SIZE (60 * KIB)
#define MAX_ORDER 24

enum {
	F_ADDRESS,
	F_ORDER,
	F_BULK,
	F_CALL_SITE,
	NR_FIELDS
};

static const struct rule {
	const char *name;
	enum allocator allocator;
	bool allocates;
	bool supersedes; /* it is no free, but shows that there was one */
} rules[] = {
	{ "kmperf:kmalloc", ALLOCATOR_SLAB, true, true },
	{ "kmperf:slab_alloc", ALLOCATOR_SLAB, true, true },
	{ "kmperf:slab_free", ALLOCATOR_SLAB },
	{ "kmperf:kfree_rcu", ALLOCATOR_SLAB },
	{ "kmperf:slab_reused", ALLOCATOR_SLAB, .supersedes = true },
	{ "kmperf:page_alloc", ALLOCATOR_PAGE, true },
	{ "kmperf:page_free", ALLOCATOR_PAGE },
	{ "percpu:percpu_alloc_percpu", ALLOCATOR_PERCPU, true },
	{ "percpu:percpu_free_percpu", ALLOCATOR_PERCPU },
	{ "kmperf:vmalloc", ALLOCATOR_VMALLOC, true },
	{ "kmperf:vfree", ALLOCATOR_VMALLOC },
};

struct followed_event {
	const struct rule *rule; /* NULL: it is not followed */
	struct field_reader fields[NR_FIELDS];
};

/* An allocation, or a free of only some pages of one. */
struct kept_sample {
	TAILQ_ENTRY(kept_sample) link;
	struct kept_sample *partial_frees; /* a list */
	u64 time;
	u64 address;
	u64 call_site;
	u32 units; /* pages, or 1 */
	u32 units_left;
	u32 epoch;
	char name[NOTE_NAME_SIZE];
	u8 record[];
};

static void follow(struct followed_event *followed, const struct live_event *event)
{
	for (const struct rule *rule = rules; rule < rules + ARRAY_SIZE(rules); rule++) {
		const struct field_spec specs[NR_FIELDS] = {
			{ rule->allocator == ALLOCATOR_PAGE ? "pfn" : "ptr", .optional = true },
			{ "order", .optional = true },
			{ "bulk", .optional = true },
			{ "call_site", .optional = true }
		};
		AUTO(format__exit) struct format format = { 0 };
		struct error ignored;
		u32 size = 0;

		if (strcmp(rule->name, event->name) != 0 ||
		    format__init(&format, "", event->spec->format, strlen(event->spec->format),
				 &ignored))
			continue;
		for (int i = 0; i < NR_FIELDS; i++)
			field_reader__init(&followed->fields[i], &format, &specs[i], false, &size,
					   &ignored);
		followed->rule = rule;
	}
}

void checkpoint__start(struct checkpoint *checkpoint, const struct capture *capture)
{
	TAILQ_INIT(&checkpoint->samples);
	checkpoint->followed = xcalloc(capture->events.nr, sizeof(*checkpoint->followed));
	vec__for_each(event, &capture->events) {
		struct error ignored;
		struct evsel *evsel = evlist__add(&checkpoint->events, &event->attr, &ignored);

		if (!evsel)
			return;
		vec__for_each(id, &event->ids)
			evlist__add_id(&checkpoint->events, evsel, *id);
		follow(&checkpoint->followed[evsel->index], event);
	}
}

void checkpoint__exit(struct checkpoint *checkpoint)
{
	for (struct kept_sample *kept = TAILQ_FIRST(&checkpoint->samples), *next; kept;
	     kept = next) {
		next = TAILQ_NEXT(kept, link);
		free(kept);
	}
	for (enum allocator a = 0; a < NR_ALLOCATORS; a++)
		map__exit(&checkpoint->held[a]);
	map__exit(&checkpoint->unseen);
	evlist__exit(&checkpoint->events);
	free(checkpoint->followed);
}

static struct kept_sample *keep(struct checkpoint *checkpoint, const struct sample *sample,
				const char *name, u32 epoch)
{
	u16 size = record__at(sample->record, false).size;
	struct kept_sample *kept = xcalloc(1, sizeof(*kept) + size);

	kept->time = sample->time;
	kept->epoch = epoch;
	strlcpy(kept->name, name, sizeof(kept->name));
	memcpy(kept->record, sample->record, size);
	TAILQ_INSERT_TAIL(&checkpoint->samples, kept, link);
	return kept;
}

static void drop(struct checkpoint *checkpoint, struct map *held, struct kept_sample *kept)
{
	for (u32 i = 0; i < kept->units; i++)
		if (map__get_pointer(held, kept->address + i) == kept)
			map__remove(held, kept->address + i);
	for (struct kept_sample *next; kept; kept = next) {
		next = kept->partial_frees;
		TAILQ_REMOVE(&checkpoint->samples, kept, link);
		free(kept);
	}
	checkpoint->allocations--;
}

static void release(struct checkpoint *checkpoint, struct map *held, u64 address, u32 units,
		    const struct sample *sample, u32 epoch)
{
	for (u64 at = address; at - address < units; at++) {
		struct kept_sample *block = map__get_pointer(held, at), *partial;

		if (!block)
			continue;
		for (; at - address < units && at - block->address < block->units; at++)
			block->units_left -= map__remove(held, at) != 0;
		at--;
		if (!block->units_left) {
			drop(checkpoint, held, block);
			continue;
		}
		partial = keep(checkpoint, sample, "", epoch);
		partial->partial_frees = block->partial_frees;
		block->partial_frees = partial;
	}
}

/* Whatever lay there was freed unseen. */
static void claim(struct checkpoint *checkpoint, struct map *held, struct kept_sample *kept,
		  u64 address, u32 units)
{
	kept->address = address;
	kept->units = kept->units_left = units;
	for (u64 at = address; at - address < units; at++) {
		if (map__get(held, at))
			drop(checkpoint, held, map__get_pointer(held, at));
		map__put_pointer(held, at, kept);
	}
	checkpoint->allocations++;
}

void checkpoint__see(struct checkpoint *checkpoint, const u8 *record, const struct roll *roll,
		     u32 epoch)
{
	const struct evsel *evsel =
		evlist__by_id(&checkpoint->events, load_u64(record + RECORD_HEADER_SIZE, false));
	const struct followed_event *event = evsel ? &checkpoint->followed[evsel->index] : NULL;
	struct kept_sample *kept;
	struct sample sample;
	struct map *held;
	u64 address;
	u32 units;

	if (!event || !event->rule || !sample__parse(&sample, evsel, record, false))
		return;
	held = &checkpoint->held[event->rule->allocator];
	address = sample__field(&sample, &event->fields[F_ADDRESS]);
	units = 1U << MIN(sample__field(&sample, &event->fields[F_ORDER]), MAX_ORDER);
	kept = map__get_pointer(held, address);
	if (kept && kept->call_site && event->rule->supersedes)
		map__put(&checkpoint->unseen, kept->call_site,
			 map__get(&checkpoint->unseen, kept->call_site) + 1);
	if (!event->rule->allocates) {
		release(checkpoint, held, address, units, &sample, epoch);
	} else if (address && address != UINT64_MAX &&
		   !(kept && sample__field(&sample, &event->fields[F_BULK]))) {
		kept = keep(checkpoint, &sample, roll__name(roll, sample.tid), epoch);
		kept->call_site = sample__field(&sample, &event->fields[F_CALL_SITE]);
		claim(checkpoint, held, kept, address, units);
	}
}

void checkpoint__write(const struct checkpoint *checkpoint, struct buffer *out, struct map *epochs)
{
	AUTO(buffer__exit) struct buffer payload = { 0 };

	for (const struct kept_sample *kept = TAILQ_FIRST(&checkpoint->samples), *first; kept;) {
		for (first = kept, payload.nr = 0;
		     kept && kept->epoch == first->epoch && payload.nr < NOTE_SIZE;
		     kept = TAILQ_NEXT(kept, link)) {
			buffer__put(&payload, kept->name, sizeof(kept->name));
			buffer__put(&payload, kept->record, record__at(kept->record, false).size);
		}
		note__write(out, NOTE_CHECKPOINT, first->time, payload.at, payload.nr);
		map__put(epochs, first->epoch, 1);
	}
}
