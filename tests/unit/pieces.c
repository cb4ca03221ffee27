// SPDX-License-Identifier: GPL-2.0-or-later
/* A recorder that switches at each step of the reading of its folder. */
#include "util/data/pieces.h"

#include "util/base/file.h"
#include "util/base/text.h"
#include "util/data/write-record.h"

#include <fcntl.h>
#include <setjmp.h>
#include <sys/stat.h>

#include <cmocka.h>

#define FOLDER "rotating"
#define OPEN_PIECE FOLDER "/p"
#define KEPT 2

/* The piece has one sample, whose time is its number. */
static void begin_piece(u64 number)
{
	const struct perf_event_attr attr = { .size = sizeof(attr),
					      .sample_type = PERF_SAMPLE_TIME };
	const struct perf_event_header event = { RECORD_ATTR, 0, sizeof(event) + sizeof(attr) };
	const struct perf_event_header sample = { PERF_RECORD_SAMPLE, 0,
						  sizeof(sample) + sizeof(number) };
	const struct piece_mark mark = { 1, number };
	AUTO_CLOSE int fd = open(OPEN_PIECE, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	AUTO(buffer__exit) struct buffer out = { 0 };

	buffer__u64(&out, FILE_MAGIC);
	buffer__u64(&out, PIPE_HEADER_SIZE);
	buffer__put(&out, &event, sizeof(event));
	buffer__put(&out, &attr, sizeof(attr));
	note__write(&out, NOTE_PIECE, 0, &mark, sizeof(mark));
	written__mark(&out, RECORD_FINISHED_INIT);
	buffer__put(&out, &sample, sizeof(sample));
	buffer__u64(&out, number);
	assert_int_equal(file__write_all(fd, out.at, out.nr), 0);
}

static void end_piece(u64 number)
{
	AUTO_FREE char *name = xasprintf(OPEN_PIECE ".%016llu", number);
	AUTO_FREE char *oldest = xasprintf(OPEN_PIECE ".%016llu", number - KEPT);

	assert_int_equal(rename(OPEN_PIECE, name), 0);
	unlink(oldest);
}

static void switch_from(u64 number)
{
	end_piece(number);
	begin_piece(number + 1);
}

/* Pieces 1 and 2 are finished, and 3 is open. */
static void record_and_list(struct strlist *paths)
{
	file__remove_tree(FOLDER);
	assert_int_equal(mkdir(FOLDER, 0700), 0);
	begin_piece(1);
	switch_from(1);
	switch_from(2);
	assert_true(pieces__find(FOLDER, paths));
}

static void assert_pieces(struct source *source, const char *expected)
{
	AUTO(buffer__exit) struct buffer numbers = { 0 };
	AUTO(chunk__exit) struct chunk chunk = { 0 };
	struct error err;
	int got;

	assert_non_null(source);
	while ((got = source->read(source, &chunk, &err)) > 0)
		vec__for_each(entry, &chunk.entries)
			if (entry->is_sample)
				buffer__printf(&numbers, "%llu", entry->time);
	assert_int_equal(got, 0);
	assert_int_equal(source->warnings.nr, 0);
	assert_string_equal(buffer__string(&numbers), expected);
	source__delete(source);
	file__remove_tree(FOLDER);
}

static void a_switch_after_the_listing_leaves_no_gap(void **state UNUSED)
{
	AUTO(strlist__exit) struct strlist paths = { 0 };
	struct error err;

	record_and_list(&paths);
	switch_from(3);
	assert_pieces(pieces__open(&paths, FOLDER, &err), "234");
}

static void half_a_switch_leaves_no_open_piece(void **state UNUSED)
{
	AUTO(strlist__exit) struct strlist paths = { 0 };
	struct error err;

	record_and_list(&paths);
	end_piece(3);
	assert_pieces(pieces__open(&paths, FOLDER, &err), "23");
}

static void switches_after_the_opening_change_nothing(void **state UNUSED)
{
	for (int named = 0; named <= 1; named++) {
		AUTO(strlist__exit) struct strlist paths = { 0 };
		struct source *source;
		struct error err;

		record_and_list(&paths);
		source = pieces__open(&paths, named ? NULL : FOLDER, &err);
		for (u64 number = 3; number <= 3 + KEPT; number++)
			switch_from(number);
		assert_pieces(source, "123");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_switch_after_the_listing_leaves_no_gap),
		cmocka_unit_test(half_a_switch_leaves_no_open_piece),
		cmocka_unit_test(switches_after_the_opening_change_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
