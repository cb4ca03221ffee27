// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What each row of a grouping held over time, in bounded memory: points at
 * equal intervals, of which every other one is dropped when there are too many.
 */
#pragma once

#include "util/ledger/grouping.h"

#define TREND_POINTS 32
#define TREND_SEGMENTS 8

struct series_point {
	float *held; /* by row id less one; later rows held nothing yet */
	size_t nr_rows;
};

/* Set the grouping and `most` of a zeroed one. */
struct series {
	const struct grouping *grouping;
	size_t most; /* points; an even number */
	u64 start;
	u64 interval;
	u64 due;		     /* the time of the next point */
	struct series_point *points; /* the first is one interval after the start */
	size_t nr;
};

void series__exit(struct series *series);
/* Call with the time of each event. Points that are due take the rows as they stand. */
void series__advance(struct series *series, u64 time);
double series__held(const struct series *series, size_t point, const struct row *row);

enum trend_shape {
	TREND_STEADY,
	TREND_GROWING,	/* it rose through the whole time */
	TREND_LEVELLED, /* it rose, then stopped */
	TREND_STEP,	/* most of it came at once */
};

struct trend {
	enum trend_shape shape;
	s64 per_second; /* bytes */
};

/* From the least that a row held in each equal part of the time. */
enum trend_shape trend__shape(const double floors[TREND_SEGMENTS]);
struct trend series__trend(const struct series *series, const struct row *row);
