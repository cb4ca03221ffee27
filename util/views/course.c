// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/views/course.h"

#include "util/ledger/figures.h"

void courses__exit(struct courses *courses)
{
	interner__exit(&courses->names);
	vec__exit(&courses->rows);
	strlist__exit(&courses->warnings);
}

static size_t segments(const struct courses *courses)
{
	return MIN(courses->length, TREND_SEGMENTS);
}

static void name_row(struct buffer *name, const struct section *section, const struct table *table,
		     const union cell *row)
{
	name->nr = 0;
	buffer__printf(name, "%s %s ", section->name, table->name);
	table__put_key(table, row, name);
}

/* Rows of one name add up, as they do in a diff. */
static void sum_table(struct courses *courses, const struct section *section,
		      const struct table *table, struct map *sums)
{
	int held = table__find(table, figure__name(FIGURE_OUTSTANDING_BYTES));
	AUTO(buffer__exit) struct buffer name = { 0 };

	if (held < 0 || table->is_tree)
		return;
	vec__for_each(row, &table->rows) {
		u32 id;

		name_row(&name, section, table, *row);
		id = interner__add(&courses->names, name.at, name.nr);
		if ((*row)[held].number > 0)
			map__put(sums, id, map__get(sums, id) + (*row)[held].address);
	}
}

void courses__add(struct courses *courses, size_t place, const struct report *report)
{
	size_t segment = place * segments(courses) / courses->length;
	AUTO(map__exit) struct map sums = { 0 };

	vec__for_each(section, &report->sections)
		vec__for_each(table, &(*section)->tables)
			sum_table(courses, *section, *table, &sums);
	vec__extend(&courses->rows, courses->names.items.nr);
	courses->reports[segment]++;
	map__for_each(sum, &sums) {
		struct row_course *row = &courses->rows.at[sum->key - 1];

		if (!row->seen[segment]++ || (double)sum->value < row->floors[segment])
			row->floors[segment] = (double)sum->value;
	}
}

/* A report that lacks the row says that it held nothing. */
static double floor_of(const struct courses *courses, const struct row_course *row, size_t segment)
{
	return row->seen[segment] == courses->reports[segment] ? row->floors[segment] : 0;
}

/* What a row held all along says nothing here, since a snapshot counts from the boot. */
static bool is_growing(const struct courses *courses, const struct row_course *row)
{
	double floors[TREND_SEGMENTS];
	bool always_rose = true;

	for (size_t i = 0; i < segments(courses); i++) {
		floors[i] = floor_of(courses, row, i) - floor_of(courses, row, 0);
		always_rose &= !i || floors[i] > floors[i - 1];
	}
	return segments(courses) < TREND_SEGMENTS ? always_rose
						  : trend__shape(floors) == TREND_GROWING;
}

static void mark_table(const struct courses *courses, const struct section *section,
		       struct table *table)
{
	int flag = table__find(table, GROWING_COLUMN);
	const char *growth = figure__name(FIGURE_OUTSTANDING_BYTES);
	AUTO(buffer__exit) struct buffer name = { 0 };

	for (size_t i = 0; flag >= 0 && i < table->rows.nr; i++) {
		union cell *row = table->rows.at[i];
		u32 id;

		name_row(&name, section, table, row);
		id = interner__find(&courses->names, name.at, name.nr);
		row[flag].number = id && table__number(table, row, growth) > 0 &&
				   is_growing(courses, &courses->rows.at[id - 1]);
	}
}

void courses__mark(const struct courses *courses, struct report *report)
{
	vec__for_each(section, &report->sections)
		vec__for_each(table, &(*section)->tables)
			mark_table(courses, *section, *table);
}
