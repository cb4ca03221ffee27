// SPDX-License-Identifier: GPL-2.0-or-later
/* What the two halves of perf kmem's layout share. */
#pragma once

#include "util/output/output.h"

void stat_text__rule(FILE *out);
/* Pads by what a terminal shows, not by bytes. A negative width pads on the right. */
void stat_text__padded(FILE *out, const char *text, int width);
/* Ends a row; an estimate's gets one more column, the error of its bytes. */
void stat_text__end_row(FILE *out, const struct table *table, const union cell *row,
			bool of_outstanding);
/* A figure of the summary. */
s64 stat_text__figure(const struct section *section, const char *name);

void stat_text__slab(FILE *out, const struct section *section, const struct text_style *style);
void stat_text__page(FILE *out, const struct section *section, const struct text_style *style);
