// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/report/histogram.h"

void histograms__exit(struct histograms *histograms)
{
	vec__for_each(histogram, &histograms->events) {
		vec__for_each(graph, &histogram->graphs)
			vec__exit(graph);
		vec__exit(&histogram->graphs);
		table__exit(&histogram->table);
	}
	vec__exit(&histograms->events);
}
