// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/data/write.h"

#include "util/base/file.h"
#include "util/data/write-record.h"

#include <errno.h>

#define MARK_SPACING (16 * KIB)
/* Marks reach back at least half this many spacings, which is more than features take. */
#define MAX_MARKS 8192
#define ATTR_ENTRY_SIZE (WRITTEN_ATTR_SIZE + 2 * sizeof(u64))
#define LONG_BITS (8 * sizeof(long))

struct file_header {
	u64 magic;
	u64 size;
	u64 attr_entry_size;
	struct {
		u64 offset;
		u64 size;
	} attrs, data, event_types;
	unsigned long features[FEATURE_BITS / LONG_BITS];
};

_Static_assert(sizeof(struct file_header) == FILE_HEADER_SIZE, "the header has no padding");

static int write_at(const struct writer *writer, u64 offset, const void *data, size_t size)
{
	if (lseek(writer->file.fd, (off_t)offset, SEEK_SET) < 0)
		return -1;
	return file__write_all(writer->file.fd, data, size);
}

static int truncate_at(const struct writer *writer, u64 size)
{
	return writer->file.regular ? ftruncate(writer->file.fd, (off_t)size) : 0;
}

static int write_failed(const struct writer *writer, struct error *err)
{
	return error__sys(err, "cannot write '%s'", writer->file.path);
}

static int write_header(const struct writer *writer, u64 data_size, const struct feature_set *set)
{
	struct file_header header = {
		.magic = FILE_MAGIC,
		.size = sizeof(header),
		.attr_entry_size = ATTR_ENTRY_SIZE,
		.attrs = { writer->attrs_offset, writer->data_offset - writer->attrs_offset },
		.data = { writer->data_offset, data_size },
	};

	for (size_t bit = 0; set && bit < FEATURE_BITS; bit++) {
		if (set->body[bit].nr)
			header.features[bit / LONG_BITS] |= 1UL << (bit % LONG_BITS);
	}
	return write_at(writer, 0, &header, sizeof(header));
}

int writer__open(struct writer *writer, const char *path, const struct written_event *events,
		 size_t nr_events, struct error *err)
{
	AUTO(buffer__exit) struct buffer head = { 0 }, attrs = { 0 };

	*writer = (struct writer){ 0 };
	if (outfile__open(&writer->file, path, err))
		return -1;
	buffer__zeros(&head, FILE_HEADER_SIZE);
	for (const struct written_event *event = events; event < events + nr_events; event++) {
		buffer__put(&attrs, event->attr, WRITTEN_ATTR_SIZE);
		buffer__u64(&attrs, head.nr);
		buffer__u64(&attrs, event->nr_ids * sizeof(u64));
		buffer__put(&head, event->ids, event->nr_ids * sizeof(u64));
	}
	writer->attrs_offset = head.nr;
	buffer__put(&head, attrs.at, attrs.nr);
	writer->tally.size = writer->data_offset = head.nr;
	vec__push(&writer->marks, writer->tally);
	if (write_at(writer, 0, head.at, head.nr) || write_header(writer, 0, NULL))
		return write_failed(writer, err);
	return 0;
}

int writer__check_room(struct writer *writer, const struct feature_set *features, struct error *err)
{
	AUTO(buffer__exit) struct buffer trial = { 0 };

	feature_set__encode(features, writer->tally.size, &trial);
	if (write_at(writer, writer->tally.size, trial.at, trial.nr) ||
	    truncate_at(writer, writer->tally.size))
		return write_failed(writer, err);
	return 0;
}

static void add_mark(struct writer *writer)
{
	struct writer_tally *marks = writer->marks.at;

	/* The first mark, at the start of the data, is always kept. */
	if (writer->marks.nr == MAX_MARKS) {
		writer->marks.nr = MAX_MARKS / 2;
		memcpy(marks + 1, marks + MAX_MARKS / 2 + 1, (MAX_MARKS / 2 - 1) * sizeof(*marks));
	}
	vec__push(&writer->marks, writer->tally);
}

static void count_record(struct writer_tally *tally, const struct perf_event_header *header)
{
	const u8 *at = (const u8 *)header;

	tally->size += header->size;
	if (likely(header->type == PERF_RECORD_SAMPLE)) {
		u64 time = load_u64(at + written__time_offset(header), false);

		tally->first_time = tally->samples++ ? MIN(tally->first_time, time) : time;
		tally->last_time = MAX(tally->last_time, time);
	} else if (header->type == PERF_RECORD_LOST) {
		tally->lost += load_u64(at + sizeof(*header) + sizeof(u64), false);
	}
}

static void count_records(struct writer *writer, const struct buffer *records)
{
	u64 samples = writer->tally.samples;
	u64 next_mark = writer->marks.at[writer->marks.nr - 1].size + MARK_SPACING;

	for (size_t done = 0; done < records->nr;) {
		const struct perf_event_header *header = (const void *)(records->at + done);

		count_record(&writer->tally, header);
		done += header->size;
		if (unlikely(writer->tally.size >= next_mark)) {
			add_mark(writer);
			next_mark = writer->tally.size + MARK_SPACING;
		}
	}
	writer->samples_given += writer->tally.samples - samples;
}

/* Forgets records until the data ends at or before `limit`, or is empty. */
static void cut_back(struct writer *writer, u64 limit)
{
	if (writer->tally.size <= limit)
		return;
	while (writer->marks.nr > 1 && writer->marks.at[writer->marks.nr - 1].size > limit)
		writer->marks.nr--;
	writer->tally = writer->marks.at[writer->marks.nr - 1];
}

/* How far the file got before a write failed. */
static u64 size_reached(const struct writer *writer)
{
	return (u64)MAX(lseek(writer->file.fd, 0, SEEK_CUR), 0);
}

int writer__append(struct writer *writer, const struct buffer *records, struct error *err)
{
	u64 offset = writer->tally.size;

	count_records(writer, records);
	if (!writer->failure) {
		if (!write_at(writer, offset, records->at, records->nr))
			return 0;
		writer->failure = errno;
		offset = size_reached(writer);
	}
	cut_back(writer, offset);
	errno = writer->failure;
	return write_failed(writer, err);
}

/* Builds what follows the data as it now stands, and returns the size of the data with it. */
static u64 build_ending(const struct writer *writer, const struct buffer *last,
			struct feature_set *features, struct buffer *out)
{
	struct buffer *times = &features->body[FEATURE_SAMPLE_TIME];
	u64 data_size;

	out->nr = times->nr = 0;
	buffer__u64(times, writer->tally.first_time);
	buffer__u64(times, writer->tally.last_time);
	buffer__put(out, last->at, last->nr);
	if (writer__dropped(writer))
		written__lost_samples(out, 0, 0, writer__dropped(writer));
	written__mark(out, RECORD_FINISHED_ROUND);
	data_size = writer->tally.size + out->nr - writer->data_offset;
	feature_set__encode(features, writer->tally.size, out);
	return data_size;
}

int writer__finish(struct writer *writer, const struct buffer *last, struct feature_set *features,
		   struct error *err)
{
	AUTO(buffer__exit) struct buffer ending = { 0 };

	/*
	 * The ending first overwrites records, whose blocks nobody else can take.
	 * Where overwriting needs new blocks too, ever more records are given up.
	 */
	for (u64 tries = 0;; tries++) {
		u64 data_size = build_ending(writer, last, features, &ending);
		u64 offset = writer->tally.size, reached, wanted;

		if (!write_at(writer, offset, ending.at, ending.nr) &&
		    !truncate_at(writer, offset + ending.nr) &&
		    !write_header(writer, data_size, features)) {
			writer->tally.size += ending.nr;
			return 0;
		}
		if (offset == writer->data_offset ||
		    (errno != ENOSPC && errno != EDQUOT && errno != EFBIG))
			return write_failed(writer, err);
		writer->failure = errno;
		reached = MAX(size_reached(writer), offset);
		wanted = (ending.nr + KIB) << MIN(tries, 32);
		cut_back(writer, reached > wanted ? MIN(reached - wanted, offset - 1) : 0);
		if (tries && truncate_at(writer, writer->tally.size))
			return write_failed(writer, err);
	}
}

void writer__exit(struct writer *writer)
{
	outfile__exit(&writer->file);
	vec__exit(&writer->marks);
}
