// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/report/report.h"

static void facts__exit(struct facts *facts)
{
	vec__exit(&facts->columns);
	vec__exit(&facts->cells);
	arena__exit(&facts->memory);
}

static void section__delete(struct section *section)
{
	vec__for_each(table, &section->tables) {
		table__exit(*table);
		free(*table);
	}
	vec__exit(&section->tables);
	facts__exit(&section->summary);
	free(section);
}

void report__exit(struct report *report)
{
	vec__for_each(section, &report->sections)
		section__delete(*section);
	vec__exit(&report->sections);
	strlist__exit(&report->warnings);
	facts__exit(&report->facts);
}

struct section *report__add_section(struct report *report, const char *name)
{
	struct section *section = xcalloc(1, sizeof(*section));

	section->name = name;
	vec__push(&report->sections, section);
	return section;
}

struct section *report__section(const struct report *report, const char *name)
{
	vec__for_each(section, &report->sections)
		if (!strcmp((*section)->name, name))
			return *section;
	return NULL;
}

struct table *section__add_table(struct section *section, const char *name)
{
	struct table *table = xcalloc(1, sizeof(*table));

	table->name = name;
	vec__push(&section->tables, table);
	return table;
}

struct table *section__table(const struct section *section, const char *name)
{
	vec__for_each(table, &section->tables)
		if (!strcmp((*table)->name, name))
			return *table;
	return NULL;
}

void facts__add(struct facts *facts, const char *name, enum column_type type, union cell value)
{
	if (column_type__is_text(type) && value.text)
		value.text = arena__strdup(&facts->memory, value.text);
	vec__push(&facts->columns, (struct column){ name, type });
	vec__push(&facts->cells, value);
}

void facts__add_number(struct facts *facts, const char *name, enum column_type type, u64 value)
{
	facts__add(facts, name, type, (union cell){ .number = (s64)value });
}

union cell facts__get(const struct facts *facts, const char *name)
{
	for (size_t i = 0; i < facts->columns.nr; i++)
		if (!strcmp(facts->columns.at[i].name, name))
			return facts->cells.at[i];
	return (union cell){ .number = CELL_UNKNOWN };
}

size_t report__count_tables(const struct report *report, const char *name)
{
	size_t count = 0;

	vec__for_each(section, &report->sections)
		count += section__table(*section, name) != NULL;
	return count;
}
