// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/base/buffer.h"
#include "util/base/map.h"
#include "util/output/stat.h"

#define GFP_TITLE "GFP flags"
#define MATRIX_ORDERS 11
#define MAX_GFP_WIDTH 200

static const char *const migratetypes[][2] = {
	{ "Unmovable", "UNMOVABL" }, { "Reclaimable", "RECLAIM" },   { "Movable", "MOVABLE" },
	{ "Reserved", "RESERVED" },  { "CMA/Isolated", "CMA/ISLT" },
};

/* perf's abbreviations, but each with one meaning: it spells NOFAIL as NF and RETRY_MAYFAIL as R
 * too. */
static const char *const abbreviations[][2] = {
	{ "TRANSHUGE", "THP" },
	{ "TRANSHUGE_LIGHT", "THL" },
	{ "HIGHUSER_MOVABLE", "HUM" },
	{ "HIGHUSER", "HU" },
	{ "USER", "U" },
	{ "KERNEL_ACCOUNT", "KAC" },
	{ "KERNEL", "K" },
	{ "NOFS", "NF" },
	{ "ATOMIC", "A" },
	{ "NOIO", "NI" },
	{ "NOWAIT", "NW" },
	{ "DMA", "D" },
	{ "DMA32", "D32" },
	{ "HIGHMEM", "HM" },
	{ "HIGH", "H" },
	{ "IO", "I" },
	{ "FS", "F" },
	{ "NOWARN", "NWR" },
	{ "RETRY_MAYFAIL", "RMF" },
	{ "NOFAIL", "NFL" },
	{ "NORETRY", "NR" },
	{ "COMP", "C" },
	{ "ZERO", "Z" },
	{ "NOMEMALLOC", "NMA" },
	{ "MEMALLOC", "MA" },
	{ "HARDWALL", "HW" },
	{ "THISNODE", "TN" },
	{ "RECLAIMABLE", "RC" },
	{ "MOVABLE", "M" },
	{ "ACCOUNT", "AC" },
	{ "WRITE", "WR" },
	{ "RECLAIM", "R" },
	{ "DIRECT_RECLAIM", "DR" },
	{ "KSWAPD_RECLAIM", "KR" },
};

struct gfp {
	u64 flags;
	const char *full;
	char *brief;
};

/* The flags that the tables show. */
struct legend {
	VEC(struct gfp) entries;
	struct map brief_of_flags;
	int width;
};

static const char *abbreviate(const char *name)
{
	const char *bare = strstr(name, "GFP_");

	/* __GFP_ATOMIC is one bit of GFP_ATOMIC, and another thing. */
	for (size_t i = 0;
	     bare && i < ARRAY_SIZE(abbreviations) && strcmp(name, "__GFP_ATOMIC") != 0; i++)
		if (!strcmp(bare + strlen("GFP_"), abbreviations[i][0]))
			return abbreviations[i][1];
	return name;
}

static char *brief_form(const char *full)
{
	AUTO(strlist__exit) struct strlist names = { 0 };
	struct buffer brief = { 0 };

	strlist__split(&names, full, "|");
	vec__for_each(name, &names)
		buffer__printf(&brief, "%s%s", brief.nr ? "|" : "", abbreviate(*name));
	return buffer__string(&brief);
}

static void legend__add(struct legend *legend, const struct table *table)
{
	for (size_t i = 0; table && i < table->rows.nr; i++) {
		struct gfp gfp = { (u64)table__number(table, table->rows.at[i], "gfp_flags"),
				   table__string(table, table->rows.at[i], "gfp") };

		if (map__get(&legend->brief_of_flags, gfp.flags))
			continue;
		gfp.brief = brief_form(gfp.full);
		legend->width = MAX(legend->width, (int)strnlen(gfp.brief, MAX_GFP_WIDTH));
		map__put_pointer(&legend->brief_of_flags, gfp.flags, gfp.brief);
		vec__push(&legend->entries, gfp);
	}
}

static void legend__exit(struct legend *legend)
{
	vec__for_each(gfp, &legend->entries)
		free(gfp->brief);
	vec__exit(&legend->entries);
	map__exit(&legend->brief_of_flags);
}

static int compare_gfps(const void *a, const void *b)
{
	return COMPARE(((const struct gfp *)a)->flags, ((const struct gfp *)b)->flags);
}

static void put_legend(FILE *out, struct legend *legend)
{
	vec__sort(&legend->entries, compare_gfps);
	fputs("#\n# " GFP_TITLE "\n# ---------\n", out);
	vec__for_each(gfp, &legend->entries) {
		fprintf(out, "# %08llx: ", gfp->flags);
		stat_text__padded(out, gfp->brief, legend->width);
		fputs(": ", out);
		stat_text__padded(out, gfp->full, 0);
		fputc('\n', out);
	}
}

/* Its column in the matrix; past the last for an unknown one. */
static size_t migratetype_of(const struct table *table, const union cell *row)
{
	const char *name = table__string(table, row, "migratetype");
	size_t i = 0;

	while (i < ARRAY_SIZE(migratetypes) && !(name && !strcmp(name, migratetypes[i][0])))
		i++;
	return i;
}

static s64 hits_of(const struct table *table, const union cell *row, const struct text_style *style)
{
	return table__number(table, row, style->live ? "outstanding_allocations" : "allocations");
}

static void put_row(FILE *out, const struct table *table, const union cell *row,
		    const struct legend *legend, const struct text_style *style)
{
	const char *function = table__string(table, row, "function");
	s64 address = table__number(table, row, "address");
	size_t type = migratetype_of(table, row);

	if (table__find(table, "pfn") >= 0)
		fprintf(out, " %16lld |", table__number(table, row, "pfn"));
	else if (table__find(table, "ptr") >= 0)
		fprintf(out, " %016llx |", table__number(table, row, "ptr"));
	fprintf(out, " %'16lld | %'9lld | %5lld | %8s | ",
		table__number(table, row, style->live ? "outstanding_bytes" : "bytes_allocated") /
			1024,
		hits_of(table, row, style), table__number(table, row, "order"),
		type < ARRAY_SIZE(migratetypes) ? migratetypes[type][1] : "UNKNOWN");
	stat_text__padded(out,
			  map__get_pointer(&legend->brief_of_flags,
					   (u64)table__number(table, row, "gfp_flags")),
			  -legend->width);
	fputs(" | ", out);
	if (address == CELL_UNKNOWN)
		fputs("[unknown]", out);
	else if (function && !style->raw_addresses)
		stat_text__padded(out, function, 0);
	else
		fprintf(out, "%llx", address);
	stat_text__end_row(out, table, row, style->live);
}

static void put_table(FILE *out, const struct table *table, const struct legend *legend,
		      const struct text_style *style)
{
	const char *first = table__find(table, "pfn") >= 0   ? "PFN"
			    : table__find(table, "ptr") >= 0 ? "Page"
							     : NULL;

	fputc('\n', out);
	stat_text__rule(out);
	if (first)
		fprintf(out, " %-16s |", first);
	fprintf(out, " %5s alloc (KB) | Hits      | Order | Mig.type | %-*s | Callsite\n",
		style->live ? "Live" : "Total", legend->width, GFP_TITLE);
	stat_text__rule(out);
	vec__for_each(row, &table->rows)
		put_row(out, table, *row, legend, style);
	if (table->rows_cut && first)
		fprintf(out, " %-16s |", "...");
	if (table->rows_cut)
		fprintf(out, " %-16s | %-9s | %-5s | %-8s | %-*s | ...\n", "...", "...", "...",
			"...", legend->width, "...");
	stat_text__rule(out);
}

static void put_tables(FILE *out, const struct section *section, const struct text_style *style)
{
	const struct table *callers = section__table(section, "callers"),
			   *allocs = section__table(section, "allocs");
	AUTO(legend__exit) struct legend legend = { 0 };

	if (!callers && !allocs)
		return;
	legend__add(&legend, callers);
	legend__add(&legend, allocs);
	put_legend(out, &legend);
	legend.width = MAX(legend.width, (int)strlen(GFP_TITLE));
	if (callers)
		put_table(out, callers, &legend, style);
	if (allocs)
		put_table(out, allocs, &legend, style);
}

/* The rows come sorted by order. */
static void put_matrix(FILE *out, const struct table *table, const struct text_style *style)
{
	size_t next = 0;

	fputs("\nOrder", out);
	for (size_t i = 0; i < ARRAY_SIZE(migratetypes); i++)
		fprintf(out, "  %12s", migratetypes[i][0]);
	fputs("\n-----", out);
	for (size_t i = 0; i < ARRAY_SIZE(migratetypes); i++)
		fputs("  ------------", out);
	for (s64 order = 0; order < MATRIX_ORDERS || next < table->rows.nr; order++) {
		s64 hits[ARRAY_SIZE(migratetypes) + 1] = { 0 };

		for (; next < table->rows.nr &&
		       table__number(table, table->rows.at[next], "order") == order;
		     next++)
			hits[migratetype_of(table, table->rows.at[next])] =
				hits_of(table, table->rows.at[next], style);
		fprintf(out, "\n%5lld", order);
		for (size_t i = 0; i < ARRAY_SIZE(migratetypes); i++) {
			if (hits[i])
				fprintf(out, "  %'12lld", hits[i]);
			else
				fprintf(out, "  %12s", ".");
		}
	}
	fputs("\n\n", out);
}

static void put_total(FILE *out, const char *label, s64 count, s64 bytes)
{
	fprintf(out, "%-30s: %'16lld   [ %'16lld KB ]\n", label, count, bytes / 1024);
}

static void put_pair(FILE *out, const char *label, const struct section *section, const char *count,
		     const char *bytes)
{
	put_total(out, label, stat_text__figure(section, count), stat_text__figure(section, bytes));
}

void stat_text__page(FILE *out, const struct section *section, const struct text_style *style)
{
	put_tables(out, section, style);
	fputs("\nSUMMARY (page allocator)\n========================\n", out);
	put_total(out, "Total allocation requests",
		  stat_text__figure(section, "allocations") + stat_text__figure(section, "failed"),
		  stat_text__figure(section, "bytes_allocated") +
			  stat_text__figure(section, "bytes_failed"));
	put_pair(out, "Total free requests", section, "free_requests", "bytes_free_requests");
	fputc('\n', out);
	put_pair(out, "Total alloc+freed requests", section, "frees", "bytes_freed");
	put_pair(out, "Total alloc-only requests", section, "outstanding_allocations",
		 "outstanding_bytes");
	put_pair(out, "Total free-only requests", section, "unmatched_frees", "bytes_unmatched");
	fputc('\n', out);
	put_pair(out, "Total allocation failures", section, "failed", "bytes_failed");
	put_matrix(out, section__table(section, "orders"), style);
	fprintf(out, "Outstanding bytes:     %'lld\n",
		stat_text__figure(section, "outstanding_bytes"));
	fprintf(out, "Peak bytes:            %'lld\n", stat_text__figure(section, "peak_bytes"));
	fprintf(out, "Unseen frees:          %'lld\n", stat_text__figure(section, "unseen_frees"));
}
