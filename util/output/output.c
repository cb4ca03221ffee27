// SPDX-License-Identifier: GPL-2.0-or-later
/* What the formats share. */
#include "util/output/output.h"

#include "util/base/parse.h"
#include "util/base/text.h"

const char *const output_format_names[NR_OUTPUT_FORMATS] = { "text", "json", "csv" };

enum output_format output_format__of_path(const char *path)
{
	return ends_with(path, ".json")	 ? OUTPUT_JSON
	       : ends_with(path, ".csv") ? OUTPUT_CSV
					 : OUTPUT_TEXT;
}

/* A newline within a string is escaped, so every one that is left is layout. */
static void put_json_line(FILE *out, const struct report *report)
{
	AUTO_FREE char *text = NULL;
	size_t size;
	FILE *memory = must_have(open_memstream(&text, &size));

	output__json(memory, report);
	fclose(memory);
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
		fputs(line + strspn(line, " "), out);
	fputc('\n', out);
}

void output__report(FILE *out, enum output_format format, const struct report *report,
		    text_layout *text, const struct text_style *style)
{
	if (format == OUTPUT_JSON)
		(style->one_line ? put_json_line : output__json)(out, report);
	else if (format == OUTPUT_CSV)
		output__csv(out, report);
	else
		text(out, report, style);
}

void output__warnings(FILE *out, const struct report *report, const struct text_style *style)
{
	if (report->warnings.nr)
		fputc('\n', out);
	vec__for_each(warning, &report->warnings) {
		AUTO_FREE char *shown = text__printable(*warning);

		fprintf(out, "%s %s\n",
			style->colour ? "\033[33mWarning:\033[m" : "Warning:", shown);
	}
}

void output__plain_number(FILE *out, union cell cell, enum column_type type)
{
	if (type == COL_ADDRESS)
		fprintf(out, "0x%llx", cell.address);
	else if (type == COL_FLAG)
		fputs(cell.number ? "true" : "false", out);
	else if (type == COL_PERCENT)
		fprintf(out, "%.3f", cell.real);
	else
		fprintf(out, "%lld", cell.number);
}
