// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/kmem/slab.h"

/* kmalloc(0) returns this, and kfree() is traced before it checks for that or NULL. */
#define ZERO_SIZE_PTR 16
#define LARGEST_OBJECT BIT(40)

enum {
	F_PTR,
	F_CALL_SITE,
	F_REQUESTED,
	F_ALLOCATED,
	F_NODE
};

static const struct field_spec alloc_fields[] = {
	[F_PTR] = { "ptr" },
	[F_CALL_SITE] = { "call_site" },
	[F_REQUESTED] = { "bytes_req" },
	[F_ALLOCATED] = { "bytes_alloc" },
	[F_NODE] = { "node", .optional = true, .force_signed = true, .absent = -1ULL },
	{ 0 },
};

static const struct field_spec free_fields[] = { [F_PTR] = { "ptr" }, { 0 } };

void slab__init(struct slab *slab, struct session *session, struct ledger *ledger)
{
	*slab = (struct slab){ session, ledger,
			       .largest_small = 2ULL * env__page_size(&session->source->env) };
	objects__init(&slab->objects);
}

void slab__exit(struct slab *slab)
{
	objects__exit(&slab->objects);
	twice__exit(&slab->twice);
}

static inline u32 site_of(struct slab *slab, const u64 *values)
{
	struct ledger *ledger = slab->ledger;
	u64 facts[NR_FACTS] = {
		[FACT_SIZE] = values[F_PTR] ? values[F_ALLOCATED] : 0,
		[FACT_ADDRESS] = values[F_PTR],
	};

	if (ledger__wants(ledger, FACT_CALL_SITE))
		facts[FACT_CALL_SITE] = session__frame(slab->session, values[F_CALL_SITE]);
	return ledger__site(ledger, facts);
}

static inline void release(struct slab *slab, const struct object *object, bool seen, u32 cpu)
{
	u64 size = slab->ledger->sites.at[object->site].size;

	ledger__release(slab->ledger,
			(struct release){ object->site, seen, true, object->cpu != cpu, size });
	if (unlikely(size > slab->largest_small))
		twice__forget(&slab->twice, object->address);
}

static inline bool allocate(struct slab *slab, const struct sample *sample, const u64 *values,
			    bool is_kmalloc)
{
	bool is_large = is_kmalloc && values[F_ALLOCATED] > slab->largest_small;
	struct large_kmalloc event = { values[F_PTR], sample->tid };
	struct object_place place;

	slab->events++;
	if (unlikely(event.address <= ZERO_SIZE_PTR)) {
		if (!event.address)
			ledger__fail(slab->ledger, site_of(slab, values));
		return true;
	}
	if (unlikely((values[F_REQUESTED] | values[F_ALLOCATED]) >= LARGEST_OBJECT))
		return false;
	place = objects__find(&slab->objects, event.address);
	event.charge = (struct charge){
		.site = site_of(slab, values),
		.cross_node =
			(s64)values[F_NODE] >= 0 &&
			values[F_NODE] != env__cpu_node(&slab->session->source->env, sample->cpu),
		.requested = values[F_REQUESTED],
		.time = sample->time,
	};
	if (unlikely(place.object->address) &&
	    !(is_large && twice__repeats(&slab->twice, slab->ledger, &event)))
		release(slab, place.object, false, sample->cpu);
	if (unlikely(is_large))
		twice__charge(&slab->twice, slab->ledger, &event);
	else
		ledger__charge(slab->ledger, event.charge);
	objects__put(
		&slab->objects, place,
		(struct object){ event.address, sample->time, event.charge.site, sample->cpu });
	return true;
}

static bool on_kmalloc(void *slab, const struct sample *sample, const u64 *values)
{
	return allocate(slab, sample, values, true);
}

static bool on_cache_alloc(void *slab, const struct sample *sample, const u64 *values)
{
	return allocate(slab, sample, values, false);
}

/* kfree() may release a cache's object, so one table serves both kinds. */
static bool on_free(void *ctx, const struct sample *sample, const u64 *values)
{
	struct slab *slab = ctx;
	struct object_place place;

	slab->events++;
	if (values[F_PTR] <= ZERO_SIZE_PTR)
		return true;
	place = objects__find(&slab->objects, values[F_PTR]);
	if (unlikely(!place.object->address)) {
		slab->ledger->unmatched_frees++;
		return true;
	}
	release(slab, place.object, true, sample->cpu);
	objects__remove(&slab->objects, place);
	return true;
}

const struct tracepoint_handler slab_handlers[] = {
	{ "kmem:kmalloc", alloc_fields, on_kmalloc },
	{ "kmem:kmalloc_node", alloc_fields, on_kmalloc },
	{ "kmem:kmem_cache_alloc", alloc_fields, on_cache_alloc },
	{ "kmem:kmem_cache_alloc_node", alloc_fields, on_cache_alloc },
	{ "kmem:kfree", free_fields, on_free },
	{ "kmem:kmem_cache_free", free_fields, on_free },
	{ 0 },
};
