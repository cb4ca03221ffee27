// SPDX-License-Identifier: GPL-2.0-or-later
/* A recording's events, in the layout of perf evlist. */
#pragma once

#include "util/event/evsel.h"

struct evlist_style {
	bool attributes;
	bool rate;
	bool trace_fields;
};

void output__evlist(FILE *out, const struct evlist *evlist, const struct evlist_style *style);
