// SPDX-License-Identifier: GPL-2.0-or-later
/* What the formats share. */
#include "util/output/output.h"

#include "util/base/parse.h"
#include "util/base/text.h"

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

static void put_json(FILE *out, const struct report *report, const struct text_style *style)
{
	(style->one_line ? put_json_line : output__json)(out, report);
}

const struct format_description output_formats[NR_OUTPUT_FORMATS] = {
	[OUTPUT_TEXT] = { "text" },
	[OUTPUT_JSON] = { "json", { ".json" }, put_json },
	[OUTPUT_CSV] = { "csv", { ".csv" }, output__csv },
	[OUTPUT_HTML] = { "html",
			  { ".html", ".htm" },
			  output__html,
			  EXTRA_PATHS | EXTRA_CHARTS,
			  .not_for_eyes = true,
			  .does_without_paths = true },
	[OUTPUT_FOLDED] = { "folded",
			    { ".folded", ".collapsed" },
			    output__folded,
			    EXTRA_PATHS,
			    .hides_warnings = true },
	[OUTPUT_PROMETHEUS] = { "prometheus", { ".prom", ".prometheus" }, output__prometheus },
	[OUTPUT_PPROF] = { "pprof",
			   { ".pprof", ".pb.gz" },
			   output__pprof,
			   EXTRA_PATHS | EXTRA_PATH_LABELS,
			   true },
};

enum output_format output_format__of_path(const char *path)
{
	for (enum output_format format = 0; format < NR_OUTPUT_FORMATS; format++)
		for (const char *const *ending = output_formats[format].extensions; *ending;
		     ending++)
			if (ends_with(path, *ending))
				return format;
	return OUTPUT_TEXT;
}

int output__report(FILE *out, enum output_format format, const struct report *report,
		   text_layout *text, const struct text_style *style, struct error *err)
{
	text_layout *put = format == OUTPUT_TEXT ? text : output_formats[format].put;

	if (format == OUTPUT_PPROF && !output__has_pprof)
		return error__set(
			err, "this kmperf was built without pprof (NO_PPROF or SMALL); use folded");
	if ((output_formats[format].extras & EXTRA_PATHS) &&
	    !output_formats[format].does_without_paths &&
	    !report__count_tables(report, PATHS_TABLE))
		return error__set(err,
				  "the format %s needs call paths, and this report has none; use "
				  "text or json",
				  output_formats[format].name);
	put(out, report, style);
	return 0;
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
