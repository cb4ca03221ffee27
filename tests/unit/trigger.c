// SPDX-License-Identifier: GPL-2.0-or-later
/* The timing of --dump-when, on a clock of this file's. */
#include "util/flight/trigger.h"

#include <setjmp.h>

#include <cmocka.h>

/* Checks at each second of the span. */
static int count_firings(struct triggers *triggers, u64 from, u64 to)
{
	int count = 0;

	for (u64 second = from; second <= to; second++)
		count += triggers__check(triggers, second * NSEC_PER_SEC) != NULL;
	return count;
}

/* MemTotal is above 1%, never below. */
static int firings(struct triggers *triggers, bool holding, u64 from, u64 to)
{
	triggers->at[0].relation = holding ? '>' : '<';
	return count_firings(triggers, from, to);
}

static void only_what_lasts_fires(void **state UNUSED)
{
	AUTO(triggers__exit) struct triggers triggers = { 0 };
	struct error err;

	assert_int_equal(triggers__add(&triggers, "MemTotal>1% for 10s", &err), 0);
	assert_int_equal(firings(&triggers, true, 1, 3), 0);
	assert_int_equal(firings(&triggers, false, 4, 19), 0);
	assert_int_equal(firings(&triggers, true, 20, 29), 0);
	assert_int_equal(firings(&triggers, true, 30, 30), 1);
	assert_int_equal(firings(&triggers, true, 31, 60), 0);
	assert_int_equal(firings(&triggers, false, 61, 62), 0);
	assert_int_equal(firings(&triggers, true, 63, 80), 1);
}

/* As if MemTotal had begun that much higher. */
static int firings_after_fall(struct triggers *triggers, s64 fall, u64 from, u64 to)
{
	int count;

	triggers->at[0].baseline += fall;
	count = count_firings(triggers, from, to);
	triggers->at[0].baseline -= fall;
	return count;
}

static void a_fall_fires_once_it_has_lasted(void **state UNUSED)
{
	AUTO(triggers__exit) struct triggers triggers = { 0 };
	struct error err;

	assert_int_equal(triggers__add(&triggers, "MemTotal-64M for 10s", &err), 0);
	assert_int_equal(firings_after_fall(&triggers, 0, 1, 19), 0);
	assert_int_equal(firings_after_fall(&triggers, -(s64)GIB, 20, 39), 0);
	assert_int_equal(firings_after_fall(&triggers, 64 * MIB - 1, 40, 59), 0);
	assert_int_equal(firings_after_fall(&triggers, 64 * MIB, 60, 69), 0);
	assert_int_equal(firings_after_fall(&triggers, 64 * MIB, 70, 70), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(only_what_lasts_fires),
					    cmocka_unit_test(a_fall_fires_once_it_has_lasted) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
