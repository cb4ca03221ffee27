// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Writes one perf.data. Until it is finished its data size reads 0, as perf's
 * does. When the disk fills, the newest records make way for the features, so
 * the file can still be read; their samples are counted in it as lost.
 */
#pragma once

#include "util/data/write-feature.h"
#include "util/data/write-file.h"

/* What the file holds up to some record. */
struct writer_tally {
	u64 size; /* of the file */
	u64 samples;
	u64 lost; /* the sum of its LOST records */
	u64 first_time;
	u64 last_time;
};

struct writer {
	struct outfile file;
	u64 attrs_offset;
	u64 data_offset;
	struct writer_tally tally;
	u64 samples_given;		/* with those that did not fit */
	VEC(struct writer_tally) marks; /* places to cut back to */
	int failure;			/* errno of the write that ended the data, or 0 */
};

/* Call writer__exit() whether or not it succeeds. */
int writer__open(struct writer *writer, const char *path, const struct written_event *events,
		 size_t nr_events, struct error *err);
/* Fails unless there is room for these features, so that the file can be finished. */
int writer__check_room(struct writer *writer, const struct feature_set *features,
		       struct error *err);
/*
 * Takes whole records, laid out as write-record.h says. After a failure it
 * only counts their samples, and the file should be finished.
 */
int writer__append(struct writer *writer, const struct buffer *records, struct error *err);
/*
 * Ends the data with `last`, records that are kept even on a full disk, and
 * writes the features, adding SAMPLE_TIME to them. On success the file is
 * readable, though `failure` may have been set.
 */
int writer__finish(struct writer *writer, const struct buffer *last, struct feature_set *features,
		   struct error *err);
void writer__exit(struct writer *writer);

/* Samples that were given to the writer and are not in the file. */
static inline u64 writer__dropped(const struct writer *writer)
{
	return writer->samples_given - writer->tally.samples;
}
