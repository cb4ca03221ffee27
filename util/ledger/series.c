// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/ledger/series.h"

#define FIRST_SPAN (3200 * 1000ULL)
#define STEPS (TREND_SEGMENTS - 1)
#define RISING_STEPS 5

void series__exit(struct series *series)
{
	for (size_t i = 0; i < series->nr; i++)
		free(series->points[i].held);
	free(series->points);
	series->points = NULL;
	series->nr = 0;
}

static void halve(struct series *series)
{
	for (size_t i = 0; i < series->most; i += 2) {
		free(series->points[i].held);
		series->points[i / 2] = series->points[i + 1];
	}
	series->nr = series->most / 2;
	series->interval *= 2;
}

static void add_point(struct series *series)
{
	const struct row_list *rows = &series->grouping->rows;
	struct series_point *point = &series->points[series->nr++];

	*point = (struct series_point){ xcalloc(rows->nr, sizeof(*point->held)), rows->nr };
	for (size_t i = 0; i < rows->nr; i++)
		point->held[i] = (float)rows->at[i]->tally.outstanding;
	if (series->nr == series->most)
		halve(series);
}

void series__advance(struct series *series, u64 time)
{
	if (likely(time < series->due))
		return;
	if (!series->interval) {
		series->points = xcalloc(series->most, sizeof(*series->points));
		series->start = time;
		series->interval = FIRST_SPAN / series->most;
	}
	while ((time - series->start) / series->interval > series->nr)
		add_point(series);
	if (__builtin_add_overflow(series->start, (series->nr + 1) * series->interval,
				   &series->due))
		series->due = UINT64_MAX;
}

double series__held(const struct series *series, size_t point, const struct row *row)
{
	return row->id <= series->points[point].nr_rows ? series->points[point].held[row->id - 1]
							: 0;
}

/* The least in each eighth of the time, which takes away what is allocated and soon freed. */
static void find_floors(const struct series *series, const struct row *row, double *floors)
{
	for (size_t segment = 0; segment < TREND_SEGMENTS; segment++) {
		size_t first = segment * series->nr / TREND_SEGMENTS;

		floors[segment] = series__held(series, first, row);
		for (size_t i = first; i < (segment + 1) * series->nr / TREND_SEGMENTS; i++)
			floors[segment] = MIN(floors[segment], series__held(series, i, row));
	}
}

enum trend_shape trend__shape(const double floors[TREND_SEGMENTS])
{
	double rise = floors[STEPS] - floors[0], largest = 0, highest = floors[0];
	size_t rising = 0, last_rising = 0;

	/* A rise that is small beside what the row held all along is noise. */
	if (rise <= floors[STEPS] / 100)
		return TREND_STEADY;
	for (size_t step = 1; step <= STEPS; step++) {
		double gain = floors[step] - floors[step - 1];

		highest = MAX(highest, floors[step]);
		if (highest - floors[step] > rise / 2)
			return TREND_STEADY;
		largest = MAX(largest, gain);
		if (gain >= rise / STEPS / 4) {
			rising++;
			last_rising = step;
		}
	}
	if (largest > rise / 2 && rising < STEPS)
		return TREND_STEP;
	if (last_rising < STEPS - 1 || floors[STEPS] - floors[STEPS - 3] < rise / 5)
		return TREND_LEVELLED;
	return rising >= RISING_STEPS ? TREND_GROWING : TREND_STEADY;
}

struct trend series__trend(const struct series *series, const struct row *row)
{
	size_t last_first = STEPS * series->nr / TREND_SEGMENTS;
	double floors[TREND_SEGMENTS], seconds, rate;

	if (series->nr < TREND_SEGMENTS)
		return (struct trend){ TREND_STEADY };
	find_floors(series, row, floors);
	seconds = (double)(last_first * series->interval) / NSEC_PER_SEC;
	rate = (floors[STEPS] - floors[0]) / seconds;
	return (struct trend){ trend__shape(floors), (s64)MAX(MIN(rate, 1e18), -1e18) };
}
