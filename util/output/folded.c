// SPDX-License-Identifier: GPL-2.0-or-later
/* Folded stacks, for flame graph tools. */
#include "util/base/buffer.h"
#include "util/base/text.h"
#include "util/output/output.h"
#include "util/report/extras.h"

static void put_frame(struct buffer *line, const char *name)
{
	AUTO_FREE char *shown = text__printable(name);

	for (char *at = shown; (at = strchr(at, ';'));)
		*at = ':';
	buffer__printf(line, "%s%s", line->nr ? ";" : "", shown);
}

static void put_paths(FILE *out, const struct table *table, const char *root, const char *weight)
{
	vec__for_each(row, &table->rows) {
		AUTO(buffer__exit) struct buffer line = { 0 };
		AUTO(strlist__exit) struct strlist frames = { 0 };
		s64 amount = table__number(table, *row, weight);
		const char *verdict = table__string(table, *row, "verdict");

		if (!amount || amount == CELL_UNKNOWN)
			continue;
		if (root)
			put_frame(&line, root);
		if (verdict)
			put_frame(&line, verdict);
		strlist__split(&frames, (*row)->text, "\n");
		for (size_t i = frames.nr; i--;)
			put_frame(&line, frames.at[i]);
		fprintf(out, "%s %lld\n", buffer__string(&line), amount);
	}
}

void output__folded(FILE *out, const struct report *report, const struct text_style *style)
{
	bool several = report__count_tables(report, PATHS_TABLE) > 1;

	vec__for_each(section, &report->sections) {
		const struct table *table = section__table(*section, PATHS_TABLE);
		const char *weight = style->weight ?: "outstanding_bytes";

		if (table && !style->weight && table__find(table, weight) < 0)
			weight = "outstanding_allocations";
		if (table)
			put_paths(out, table, several ? (*section)->name : NULL, weight);
	}
}
