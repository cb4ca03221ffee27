// SPDX-License-Identifier: GPL-2.0-or-later
/* One ring that the kernel fills with records laid out as util/data/write-record.h says. */
#pragma once

#include "util/base/buffer.h"
#include "util/event/record.h"

struct ring {
	struct perf_event_mmap_page *control; /* NULL: not mapped */
	const u8 *data;
	size_t size;
	u64 head; /* as of the last ring__look() */
	u64 tail;
};

/* `size` is a power of two, a page or more. Returns -1 with errno set. */
int ring__map(struct ring *ring, int fd, size_t size);
void ring__unmap(struct ring *ring);

/* Notes how far the kernel has written. The calls below see no further. */
void ring__look(struct ring *ring);
/* The latest time in the first `bytes` of records, or UINT64_MAX if no more than that wait. */
u64 ring__time_after(const struct ring *ring, size_t bytes);
/* Moves records to `out`, up to the first that is later than `time`, and frees their space. */
void ring__take(struct ring *ring, u64 time, struct buffer *out);
/* The same in two steps, so that several threads can fill one buffer. */
size_t ring__bytes_until(const struct ring *ring, u64 time);
void ring__move(struct ring *ring, size_t size, u8 *to);

static inline size_t ring__waiting(const struct ring *ring)
{
	return (size_t)(ring->head - ring->tail);
}
