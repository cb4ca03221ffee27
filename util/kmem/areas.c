// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/kmem/areas.h"

#define LARGEST_AREA BIT(44)

enum {
	F_PTR,
	F_CALL_SITE,
	F_SIZE,
	F_GFP,
	F_FLAGS
};

/* Before Linux 5.19 the per-CPU event has no call site and no flags. */
static const struct field_spec alloc_fields[] = {
	[F_PTR] = { "ptr" },
	[F_CALL_SITE] = { "call_site", .optional = true },
	[F_SIZE] = { "size" },
	[F_GFP] = { "gfp_flags", .optional = true },
	[F_FLAGS] = COMMON_FLAGS_FIELD,
	{ 0 },
};

static const struct field_spec failure_fields[] = {
	[F_PTR] = { "ptr", .optional = true },
	[F_CALL_SITE] = { "call_site", .optional = true },
	[F_SIZE] = { "size" },
	[F_GFP] = { "gfp_flags", .optional = true },
	[F_FLAGS] = COMMON_FLAGS_FIELD,
	{ 0 },
};

static const struct field_spec free_fields[] = { [F_PTR] = { "ptr" }, { 0 } };

u64 areas__init(struct areas *areas, struct origins *origins, struct ledger *ledger,
		const struct tracepoint_handler *handlers)
{
	const struct evsel *alloc = session__tracepoint(origins->session, handlers->name);
	u32 cpus = origins->session->source->env.cpus_available;

	*areas = (struct areas){ origins, ledger,
				 .copies = handlers == percpu_handlers ? MIN(MAX(cpus, 1), MAX_CPUS)
								       : 1 };
	areas->allocator = handlers == percpu_handlers ? ALLOCATOR_PERCPU : ALLOCATOR_VMALLOC;
	if (!alloc)
		return BIT(FACT_SIZE) | BIT(FACT_CALL_SITE);
	return BIT(FACT_SIZE) | BIT(FACT_CALL_SITE) |
	       (format__field(alloc->format, "gfp_flags") ? BIT(FACT_GFP) : 0) |
	       origins__supplied(origins, alloc);
}

void areas__exit(struct areas *areas)
{
	objects__exit(&areas->objects);
}

static struct object_place find(struct areas *areas, u64 address)
{
	if (!areas->objects.seed)
		objects__init(&areas->objects);
	return objects__find(&areas->objects, address);
}

static void release(struct areas *areas, const struct object *object, bool seen,
		    const struct sample *sample)
{
	u64 size = areas->ledger->sites.at[object->site].size;

	ledger__release(areas->ledger,
			(struct release){ object->site, seen, true, object->cpu != sample->cpu,
					  size, sample->time - object->time });
	if (unlikely(areas->watcher.tell))
		fate_watcher__released(
			&areas->watcher, areas->allocator,
			(struct held){ object->site, object->time, size, object->address }, seen,
			sample->time);
}

static bool on_alloc(void *ctx, const struct sample *sample, const struct field_reader *fields)
{
	struct areas *areas = ctx;
	u64 facts[NR_FACTS] = { [FACT_SIZE] =
					sample__field(sample, &fields[F_SIZE]) * areas->copies,
				[FACT_ADDRESS] = sample__field(sample, &fields[F_PTR]),
				[FACT_GFP] = sample__field(sample, &fields[F_GFP]) };
	struct object_place place;
	u32 site;

	areas->events++;
	if (sample__field(sample, &fields[F_PTR]) &&
	    sample__field(sample, &fields[F_SIZE]) >= LARGEST_AREA)
		return false;
	if (sample__field(sample, &fields[F_CALL_SITE]))
		facts[FACT_CALL_SITE] = session__frame(areas->origins->session,
						       sample__field(sample, &fields[F_CALL_SITE]));
	origins__describe(areas->origins, areas->ledger, sample,
			  sample__field(sample, &fields[F_FLAGS]), facts);
	site = ledger__site(areas->ledger, facts);
	if (!sample__field(sample, &fields[F_PTR])) {
		ledger__fail(areas->ledger, site);
		return true;
	}
	place = find(areas, sample__field(sample, &fields[F_PTR]));
	if (place.object->address)
		release(areas, place.object, false, sample);
	ledger__charge(areas->ledger,
		       (struct charge){ site, false, facts[FACT_SIZE], sample->time });
	objects__put(&areas->objects, place,
		     (struct object){ sample__field(sample, &fields[F_PTR]), sample->time, site,
				      sample->cpu });
	return true;
}

static bool on_free(void *ctx, const struct sample *sample, const struct field_reader *fields)
{
	struct areas *areas = ctx;
	struct object_place place = find(areas, sample__field(sample, &fields[F_PTR]));

	areas->events++;
	if (!place.object->address) {
		areas->ledger->unmatched_frees += sample__field(sample, &fields[F_PTR]) != 0;
		return true;
	}
	release(areas, place.object, true, sample);
	objects__remove(&areas->objects, place);
	return true;
}

const struct tracepoint_handler percpu_handlers[] = {
	{ "percpu:percpu_alloc_percpu", alloc_fields, on_alloc },
	{ "percpu:percpu_alloc_percpu_fail", failure_fields, on_alloc },
	{ "percpu:percpu_free_percpu", free_fields, on_free },
	{ 0 },
};

const struct tracepoint_handler vmalloc_handlers[] = {
	{ "kmperf:vmalloc", alloc_fields, on_alloc },
	{ "kmperf:vfree", free_fields, on_free },
	{ 0 },
};
