// SPDX-License-Identifier: GPL-2.0-or-later
/* Draining rings, with this file in the kernel's place. */
#include "util/data/write-record.h"
#include "util/live/drain.h"

#include <setjmp.h>

#include <cmocka.h>

#define RING_SIZE 4096

struct fake_ring {
	struct perf_event_mmap_page control;
	u64 data[RING_SIZE / sizeof(u64)];
};

/* Its size does not divide the ring's, so records wrap at every offset. */
struct fake_sample {
	struct perf_event_header header;
	u64 id, ip, tid, time, cpu, period;
};

static struct ring ring_over(struct fake_ring *fake)
{
	return (struct ring){ &fake->control, (const u8 *)fake->data, RING_SIZE };
}

static void produce(struct fake_ring *fake, u64 time)
{
	const struct fake_sample sample = { { PERF_RECORD_SAMPLE, 0, sizeof(sample) },
					    .time = time };

	for (size_t i = 0; i < sizeof(sample); i++)
		memcpy((u8 *)fake->data + fake->control.data_head++ % RING_SIZE,
		       (const u8 *)&sample + i, 1);
}

static u64 time_at(const struct buffer *out, size_t index)
{
	return ((const struct fake_sample *)out->at)[index].time;
}

static void records_come_whole_across_the_end(void **state UNUSED)
{
	AUTO(buffer__exit) struct buffer out = { 0 };
	struct fake_ring fake = { 0 };
	struct ring ring = ring_over(&fake);

	for (u64 time = 0; time < 3000; time += 3) {
		for (u64 i = 0; i < 3; i++)
			produce(&fake, time + i);
		ring__look(&ring);
		ring__take(&ring, time + 1, &out);
		assert_int_equal(out.nr, (time + 2) * sizeof(struct fake_sample));
		assert_int_equal(fake.control.data_tail, out.nr);
	}
	for (size_t i = 0; i < 2999; i++)
		assert_int_equal(time_at(&out, i), i);
}

static void a_backlog_is_split_into_ascending_rounds(void **state UNUSED)
{
	struct fake_ring busy = { 0 }, quiet = { 0 };
	struct cpu_ring rings[] = { { ring_over(&busy) }, { .fd = -1 }, { ring_over(&quiet) } };
	struct capture capture = { .rings = { rings, ARRAY_SIZE(rings) },
				   .round_share = 10 * sizeof(struct fake_sample) };
	AUTO(buffer__exit) struct buffer out = { 0 };
	AUTO(drain__exit) struct drain drain = { 0 };
	struct error err;
	size_t seen = 0;

	assert_int_equal(drain__start(&drain, 3, 3, &err), 0);
	for (u64 time = 0; time < 80; time++)
		produce(time % 4 ? &busy : &quiet, time);
	capture__look(&capture);
	for (; drain__next_round(&drain, &capture, &out); out.nr = 0) {
		size_t nr = out.nr / sizeof(struct fake_sample);

		assert_in_range(nr, 1, 20);
		for (size_t i = 0; i < nr; i++)
			assert_in_range(time_at(&out, i), seen, seen + nr - 1);
		seen += nr;
	}
	assert_int_equal(seen, 80);
}

static void rings_are_sized_under_a_cap(void **state UNUSED)
{
	assert_int_equal(capture__default_ring_size(16 * GIB, 2, true), 32 * MIB);
	assert_int_equal(capture__default_ring_size(16 * GIB, 2, false), 512 * KIB);
	assert_int_equal(capture__default_ring_size(1024 * GIB, 224, true), 2 * MIB);
	assert_int_equal(capture__default_ring_size(192 * MIB, 2, true), MIB);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(records_come_whole_across_the_end),
		cmocka_unit_test(a_backlog_is_split_into_ascending_rounds),
		cmocka_unit_test(rings_are_sized_under_a_cap),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
