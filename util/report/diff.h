// SPDX-License-Identifier: GPL-2.0-or-later
/* What changed between two reports. */
#pragma once

#include "util/report/report.h"

/*
 * Fills an empty report. Sections and tables match by name, and rows by their
 * keys; each amount is the second's minus the first's, and rows in which none
 * changed are left out. The column `main` also keeps its two values, as
 * "before_bytes" and "after_bytes".
 */
void report__subtract(struct report *out, const struct report *first, const struct report *second,
		      const char *main);
