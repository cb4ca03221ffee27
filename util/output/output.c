// SPDX-License-Identifier: GPL-2.0-or-later
/* What the formats share. */
#include "util/output/output.h"

#include "util/base/text.h"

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
