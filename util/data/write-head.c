// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/data/write-head.h"

#include "util/event/note.h"

#define UPDATE_NAME 2

static void put_header(struct buffer *out, enum user_record_type type, size_t body_size)
{
	const struct perf_event_header header = { type, 0, (u16)(sizeof(header) + body_size) };

	buffer__put(out, &header, sizeof(header));
}

static void put_padded(struct buffer *out, const void *data, size_t size)
{
	buffer__put(out, data, size);
	buffer__zeros(out, ROUND_UP(size, sizeof(u64)) - size);
}

/* EVENT_DESC names the events too, but many of them do not fit in its one record. */
static void put_name(struct buffer *out, const struct written_event *event)
{
	size_t size = strlen(event->name) + 1;

	put_header(out, RECORD_EVENT_UPDATE, 2 * sizeof(u64) + ROUND_UP(size, sizeof(u64)));
	buffer__u64(out, UPDATE_NAME);
	buffer__u64(out, event->ids[0]);
	put_padded(out, event->name, size);
}

int written__pipe_head(struct buffer *out, const struct written_event *events, size_t nr,
		       struct error *err)
{
	buffer__u64(out, FILE_MAGIC);
	buffer__u64(out, PIPE_HEADER_SIZE);
	for (const struct written_event *event = events; event < events + nr; event++) {
		size_t ids = event->nr_ids * sizeof(u64);

		if (RECORD_HEADER_SIZE + WRITTEN_ATTR_SIZE + ids > RECORD_MAX_SIZE)
			return error__set(err,
					  "%zu pairs of thread and CPU are too many for a pipe; "
					  "record to a file, or with -a",
					  event->nr_ids);
		put_header(out, RECORD_ATTR, WRITTEN_ATTR_SIZE + ids);
		buffer__put(out, event->attr, WRITTEN_ATTR_SIZE);
		buffer__put(out, event->ids, ids);
	}
	for (size_t i = 0; i < nr; i++)
		put_name(out, &events[i]);
	return 0;
}

void written__pipe_features(struct buffer *out, const struct feature_set *set)
{
	const struct buffer *tracing = &set->body[FEATURE_TRACING_DATA];

	for (u64 bit = FEATURE_HOSTNAME; bit < FEATURE_BITS; bit++) {
		const struct buffer *body = &set->body[bit];
		size_t size = sizeof(bit) + ROUND_UP(body->nr, sizeof(u64));

		if (!body->nr || RECORD_HEADER_SIZE + size > RECORD_MAX_SIZE)
			continue;
		put_header(out, RECORD_FEATURE, size);
		buffer__u64(out, bit);
		put_padded(out, body->at, body->nr);
	}
	if (!tracing->nr)
		return;
	put_header(out, RECORD_TRACING_DATA, 2 * sizeof(u32));
	buffer__u32(out, (u32)ROUND_UP(tracing->nr, sizeof(u64)));
	buffer__u32(out, 0);
	put_padded(out, tracing->at, tracing->nr);
}

void written__build_ids(struct buffer *out, const struct feature_set *set, size_t *sent)
{
	const struct buffer *ids = &set->body[FEATURE_BUILD_ID];

	while (*sent < ids->nr) {
		struct record entry = record__at(ids->at + *sent, false);
		const struct perf_event_header header = { RECORD_BUILD_ID, entry.misc,
							  ROUND_UP(entry.size, sizeof(u64)) };

		buffer__put(out, &header, sizeof(header));
		put_padded(out, entry.body.at, cursor__left(&entry.body));
		*sent += entry.size;
	}
}

void written__feature_notes(struct buffer *out, const struct feature_set *set)
{
	for (u64 bit = 0; bit < FEATURE_BITS; bit++) {
		AUTO(buffer__exit) struct buffer payload = { 0 };

		if (!set->body[bit].nr)
			continue;
		buffer__u64(&payload, bit);
		buffer__put(&payload, set->body[bit].at, set->body[bit].nr);
		note__write(out, NOTE_FEATURE, 0, payload.at, payload.nr);
	}
}
