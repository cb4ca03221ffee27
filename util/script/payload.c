// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/script/payload.h"

static struct cursor part_at(struct cursor payload, u64 offset, u64 size)
{
	cursor__take(&payload, offset);
	return cursor__part(&payload, size);
}

struct cursor payload__bytes(struct cursor payload, const struct field *field)
{
	struct cursor own = part_at(payload, field->offset, field->size);
	u32 base = field->kind == FIELD_REL_LOC ? field->offset + field->size : 0, loc;

	if (own.overrun)
		return own;
	/* An array of no size runs to the end. */
	if (!field->size)
		return part_at(payload, field->offset, cursor__left(&payload) - field->offset);
	if (!field__is_located(field))
		return own;
	loc = cursor__u32(&own);
	return part_at(payload, base + (loc & 0xffff), loc >> 16);
}

u64 payload__integer(struct cursor *bytes, u32 size)
{
	switch (size) {
	case sizeof(u64):
		return cursor__u64(bytes);
	case sizeof(u32):
		return cursor__u32(bytes);
	case sizeof(u16):
		return cursor__u16(bytes);
	default:
		return cursor__u8(bytes);
	}
}
