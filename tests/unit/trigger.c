// SPDX-License-Identifier: GPL-2.0-or-later
/* The timing of --dump-when, on a clock of this file's. */
#include "util/flight/trigger.h"

#include <setjmp.h>

#include <cmocka.h>

/* Checks at each second of the span, and counts the firings. MemTotal is above 1%, never below. */
static int firings(struct triggers *triggers, bool holding, u64 from, u64 to)
{
	int count = 0;

	triggers->at[0].relation = holding ? '>' : '<';
	for (u64 second = from; second <= to; second++)
		count += triggers__check(triggers, second * NSEC_PER_SEC) != NULL;
	return count;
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

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(only_what_lasts_fires) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
