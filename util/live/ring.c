// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/live/ring.h"

#include "util/data/write-record.h"

#include <sys/mman.h>

int ring__map(struct ring *ring, int fd, size_t size)
{
	size_t page = (size_t)getpagesize();
	void *base = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (base == MAP_FAILED)
		return -1;
	*ring = (struct ring){ .control = base, .data = (u8 *)base + page, .size = size };
	return 0;
}

void ring__unmap(struct ring *ring)
{
	if (ring->control)
		munmap(ring->control, (size_t)getpagesize() + ring->size);
	*ring = (struct ring){ 0 };
}

void ring__look(struct ring *ring)
{
	ring->head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
}

/* Records are aligned to 8 bytes, so neither a header nor a time is split by the ring's end. */
static const void *ring__at(const struct ring *ring, u64 position)
{
	return ring->data + (position & (ring->size - 1));
}

/* Returns the time of the record at `*position`, and moves past it. */
static u64 step(const struct ring *ring, u64 *position)
{
	const struct perf_event_header *header = ring__at(ring, *position);
	u64 time = load_u64(ring__at(ring, *position + written__time_offset(header)), false);

	*position += header->size;
	return time;
}

u64 ring__time_after(const struct ring *ring, size_t bytes)
{
	u64 latest = 0;

	if (ring__waiting(ring) <= bytes)
		return UINT64_MAX;
	for (u64 position = ring->tail; position < ring->tail + bytes;) {
		u64 time = step(ring, &position);

		latest = MAX(latest, time);
	}
	return latest;
}

size_t ring__bytes_until(const struct ring *ring, u64 time)
{
	u64 end = time == UINT64_MAX ? ring->head : ring->tail;

	for (u64 next = end; next < ring->head && step(ring, &next) <= time;)
		end = next;
	return (size_t)(end - ring->tail);
}

void ring__move(struct ring *ring, size_t size, u8 *to)
{
	size_t before_wrap = MIN(size, ring->size - (size_t)(ring->tail & (ring->size - 1)));

	memcpy(to, ring__at(ring, ring->tail), before_wrap);
	memcpy(to + before_wrap, ring->data, size - before_wrap);
	ring->tail += size;
	__atomic_store_n(&ring->control->data_tail, ring->tail, __ATOMIC_RELEASE);
}

void ring__take(struct ring *ring, u64 time, struct buffer *out)
{
	size_t size = ring__bytes_until(ring, time);

	vec__reserve(out, size);
	ring__move(ring, size, out->at + out->nr);
	out->nr += size;
}
