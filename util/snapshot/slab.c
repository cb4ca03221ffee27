// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * /proc/slabinfo, and SLUB's alloc_traces. The traces have no sizes, so where
 * both are given, a cache's traces wait for its row, and split it by caller.
 */
#include "util/base/parse.h"
#include "util/snapshot/parser.h"

#define BLANKS " \t"
#define MOST_OBJECTS BIT(40)

struct traced_site {
	u64 count;
	u64 waste;
	u32 call_site;
	u32 stack;
};

struct traced_sites {
	struct traced_site *at;
	size_t nr;
	size_t room;
};

static void traced_sites__delete(struct traced_sites *sites)
{
	if (sites)
		vec__exit(sites);
	free(sites);
}

void dump_findings__exit(struct dump_findings *findings)
{
	for (size_t i = 0; findings->traced_sites.slots && i <= findings->traced_sites.mask; i++)
		traced_sites__delete((void *)(uintptr_t)findings->traced_sites.slots[i].value);
	map__exit(&findings->traced_sites);
	map__exit(&findings->stack_of_handle);
	meminfo__exit(&findings->counters);
}

static u32 hold_site(struct parser *p, const struct traced_site *site, const char *cache, u64 size,
		     u64 footprint)
{
	u64 facts[NR_FACTS] = { [FACT_CALL_SITE] = site->call_site,
				[FACT_STACK] = site->stack,
				[FACT_SIZE] = size,
				[FACT_CACHE] = fact__of_text(cache) };
	u64 bytes = site->count * size;

	return parser__hold(
		p, facts,
		(struct holding){ site->count, bytes, bytes - site->waste, false, footprint });
}

/* Adds to `partial` each row that has some of the cache's parts, but not all. */
static void hold_cache(struct parser *p, const struct slabinfo_row *row, struct map *partial)
{
	AUTO(map__exit) struct map parts_in_row = { 0 };
	const char *cache = key_context__text(p->ctx, row->name);
	struct traced_sites *parts =
		(void *)(uintptr_t)map__remove(&p->findings->traced_sites, fact__of_text(cache))
			?: xcalloc(1, sizeof(*parts));
	u64 footprint = row->pages * p->page_size;
	struct traced_site rest = { row->active };

	/* The files were read at different moments, so the traces may count more. */
	vec__for_each(part, parts)
		rest.count -= MIN(rest.count, part->count);
	if (rest.count || !parts->nr)
		vec__push(parts, rest);
	p->findings->cache_bytes += footprint;
	vec__for_each(part, parts) {
		u32 site = hold_site(p, part, cache, row->object_size,
				     part == parts->at ? footprint : 0);

		for (u32 i = 0; i < p->ledger->sites.at[site].nr_rows; i++) {
			u64 key = (uintptr_t)ledger__rows(p->ledger, site)[i];

			map__put(&parts_in_row, key, map__get(&parts_in_row, key) + 1);
		}
	}
	map__for_each(slot, &parts_in_row)
		if (slot->value < parts->nr)
			map__put(partial, slot->key, slot->key);
	traced_sites__delete(parts);
}

static int parse_slabinfo(struct parser *p, struct error *err)
{
	AUTO(map__exit) struct map partial = { 0 };
	struct slabinfo_row row;
	char *line;
	int got;

	while ((got = parser__next(p, &line, err)) > 0) {
		if (slabinfo__is_heading(line))
			continue;
		if (slabinfo__parse_row(line, &row))
			hold_cache(p, &row, &partial);
		else
			parser__bad_line(p, "a row of slabinfo");
	}
	/* Callers share a cache's slabs, and no dump says how. */
	map__for_each(slot, &partial)
		((struct row *)map_slot__pointer(slot))->tally.footprint = (u64)CELL_UNKNOWN;
	return got;
}

static bool begins_slabinfo(const char *line, const char *text UNUSED)
{
	return starts_with(line, "slabinfo - version:") ||
	       (strstr(line, ": tunables") && strstr(line, ": slabdata"));
}

const struct dump_kind dump_slabinfo = {
	"slabinfo",
	ALLOCATOR_SLAB,
	begins_slabinfo,
	BIT(FACT_CACHE) | BIT(FACT_SIZE),
	LIVE_FIGURES | BIT(FIGURE_FOOTPRINT),
	NULL,
	parse_slabinfo,
};

/* "COUNT caller waste=TOTAL/EACH age=... pid=..." */
static bool is_trace(const char *line)
{
	size_t digits = strspn(line, "0123456789");

	return digits && line[digits] == ' ' && strstr(line, " age=") && strstr(line, " pid=");
}

static bool read_trace(struct parser *p, const char *at, struct traced_site *site)
{
	*site = (struct traced_site){ 0 };
	if (!is_trace(at) || !scan_u64(&at, 10, &site->count) || site->count >= MOST_OBJECTS)
		return false;
	at += strspn(at, BLANKS);
	if (*at != '<')
		site->call_site = parser__frame(p, &at);
	parser__number_after(at, "waste=", 10, &site->waste);
	return true;
}

static void close_trace(struct parser *p, struct traced_site *site)
{
	struct traced_sites *waiting;

	site->stack = parser__take_stack(p);
	if (!site->count)
		return;
	if (!p->findings->awaits_slabinfo) {
		hold_site(p, site, p->cache, p->object_size, 0);
		return;
	}
	waiting = map__get_pointer(&p->findings->traced_sites, fact__of_text(p->cache))
			  ?: xcalloc(1, sizeof(*waiting));
	vec__push(waiting, *site);
	map__put_pointer(&p->findings->traced_sites, fact__of_text(p->cache), waiting);
}

static int parse_traces(struct parser *p, struct error *err)
{
	struct traced_site site = { 0 };
	char *line;
	int got;

	while ((got = parser__next(p, &line, err)) > 0) {
		if (parser__is_frame(line)) {
			parser__add_frame(p, line);
			continue;
		}
		close_trace(p, &site);
		if (!read_trace(p, line, &site))
			parser__bad_line(p, "'COUNT CALLER age=... pid=...' or a frame");
	}
	close_trace(p, &site);
	return got;
}

static bool begins_traces(const char *line, const char *text UNUSED)
{
	return is_trace(line);
}

const struct dump_kind dump_alloc_traces = {
	"alloc_traces",
	ALLOCATOR_SLAB,
	begins_traces,
	STACK_FACTS,
	BIT(FIGURE_ALLOCATIONS) | BIT(FIGURE_OUTSTANDING) | BIT(FIGURE_BYTES_WASTED),
	NULL,
	parse_traces,
};
