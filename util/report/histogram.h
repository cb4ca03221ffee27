// SPDX-License-Identifier: GPL-2.0-or-later
/* Where the samples of one event fell. */
#pragma once

#include "util/report/table.h"
#include "util/report/tree.h"

/* The first columns of the table. The keys follow, under their names, then `samples`. */
enum histogram_column {
	HISTOGRAM_CHILDREN, /* percentages; equal to the next unless callers are counted */
	HISTOGRAM_SELF,
	HISTOGRAM_KEYS,
};

struct histogram {
	const char *event;
	u64 samples;
	u64 period;
	struct table table;
	VEC(struct tree) graphs; /* one for each row, weighted in percent; or none */
};

/* A zeroed one is empty. */
struct histograms {
	VEC(struct histogram) events;
	u64 lost;
	bool children; /* callers are counted */
};

void histograms__exit(struct histograms *histograms);
