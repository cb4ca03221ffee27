// SPDX-License-Identifier: GPL-2.0-or-later
/* What changed between two reports. */
#pragma once

#include "util/report/report.h"

struct diff_columns {
	const char *main; /* also keeps its two values, as "before_bytes" and "after_bytes" */
	const char *flag; /* added beside that, unset, except in a tree; may be NULL */
};

/*
 * Fills an empty report. Sections and tables match by name, and rows by their
 * keys; each amount is the second's minus the first's, and rows in which none
 * changed are left out.
 */
void report__subtract(struct report *out, const struct report *first, const struct report *second,
		      const struct diff_columns *names);
