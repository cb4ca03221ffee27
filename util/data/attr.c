// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/data/attr.h"

#define FLAGS_OFFSET 40

static void reverse_bytes(u8 *at, size_t size)
{
	for (size_t i = 0; i < size / 2; i++) {
		u8 byte = at[i];

		at[i] = at[size - 1 - i];
		at[size - 1 - i] = byte;
	}
}

static u8 reverse_bits(u8 byte)
{
	u8 reversed = 0;

	for (int bit = 0; bit < 8; bit++)
		reversed |= ((byte >> bit) & 1) << (7 - bit);
	return reversed;
}

static void swap_attr(struct perf_event_attr *attr)
{
	static const u8 widths[] = { 4, 4, 8, 8, 8, 8, 8, 4, 4, 8, 8, 8,
				     8, 4, 4, 8, 4, 2, 2, 4, 4, 8, 8 };
	u8 precise_ip, *bytes = (u8 *)attr;
	size_t offset = 0;

	for (size_t i = 0; i < ARRAY_SIZE(widths) && offset < sizeof(*attr); offset += widths[i++])
		if (offset != FLAGS_OFFSET)
			reverse_bytes(bytes + offset, widths[i]);
	/* Compilers fill each byte of a bit field from the other end. */
	for (offset = FLAGS_OFFSET; offset < FLAGS_OFFSET + sizeof(u64); offset++)
		bytes[offset] = reverse_bits(bytes[offset]);
	precise_ip = attr->precise_ip;
	attr->precise_ip = (precise_ip >> 1 | precise_ip << 1) & 3;
}

struct perf_event_attr attr__read(struct cursor c)
{
	struct perf_event_attr attr;

	memset(&attr, 0, sizeof(attr));
	memcpy(&attr, c.at, MIN(cursor__left(&c), sizeof(attr)));
	if (c.swap)
		swap_attr(&attr);
	return attr;
}
