// SPDX-License-Identifier: GPL-2.0-or-later
/* The report of `kmem leaks`: what is still held, ranked by how likely it is to be a leak. */
#pragma once

#include "util/kmem/query.h"
#include "util/kmem/verdict.h"

struct leaks_options {
	const struct query *query; /* with no keys: by function */
	u64 min_age;
};

/* Runs the analysis. `totals` gets the bytes of each verdict over every row, shown or not. */
int leaks__report(struct analysis *analysis, const struct leaks_options *options,
		  struct report *report, u64 totals[NR_VERDICTS], struct error *err);
