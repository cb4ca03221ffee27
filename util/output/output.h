// SPDX-License-Identifier: GPL-2.0-or-later
/* A report in each of its formats. */
#pragma once

#include "util/report/report.h"

enum output_format {
	OUTPUT_TEXT,
	OUTPUT_JSON,
	OUTPUT_CSV,
	NR_OUTPUT_FORMATS
};

extern const char *const output_format_names[NR_OUTPUT_FORMATS];
/* By its extension; text for any other. */
enum output_format output_format__of_path(const char *path);

struct text_style {
	bool colour;
	bool is_diff;	    /* amounts are differences */
	bool raw_addresses; /* in place of callers' names */
	bool live;	    /* page tables show what is outstanding */
	bool one_line;	    /* for JSON */
};

typedef void text_layout(FILE *out, const struct report *report, const struct text_style *style);

/* `text` lays out the text format. */
void output__report(FILE *out, enum output_format format, const struct report *report,
		    text_layout *text, const struct text_style *style);

/* One object; each row of a table is one line. */
void output__json(FILE *out, const struct report *report);
/* One header, with every column of every table; `allocator` and `table` tell the lines apart. */
void output__csv(FILE *out, const struct report *report);
/* The fixed layout of perf kmem, for the report of `kmem stat`. */
void output__kmem_stat(FILE *out, const struct report *report, const struct text_style *style);

/* The tables of `kmem report` and `kmem diff`. */
void output__holders(FILE *out, const struct report *report, const struct text_style *given);

void output__leaks(FILE *out, const struct report *report, const struct text_style *style);

/* "Warning: ..." for each. */
void output__warnings(FILE *out, const struct report *report, const struct text_style *style);
/* A number as JSON and CSV spell it. */
void output__plain_number(FILE *out, union cell cell, enum column_type type);
