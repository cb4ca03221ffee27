// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Checked reading of untrusted bytes in either byte order. An overrun yields
 * zero and sticks, so one test covers a whole structure.
 */
#pragma once

#include "util/base/types.h"

#include <string.h>

#define HOST_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

struct cursor {
	const u8 *at;
	const u8 *end;
	bool swap; /* the bytes are not in this machine's order */
	bool overrun;
};

#define DEFINE_INTEGER_READERS(bits)                                                               \
	static inline u##bits load_u##bits(const void *at, bool swap)                              \
	{                                                                                          \
		u##bits value;                                                                     \
                                                                                                   \
		memcpy(&value, at, sizeof(value));                                                 \
		return unlikely(swap) ? __builtin_bswap##bits(value) : value;                      \
	}                                                                                          \
	static inline u##bits cursor__u##bits(struct cursor *c)                                    \
	{                                                                                          \
		const u8 *at = cursor__take(c, sizeof(u##bits));                                   \
                                                                                                   \
		return at ? load_u##bits(at, c->swap) : 0;                                         \
	}

static inline struct cursor cursor__over(const void *data, size_t size, bool swap)
{
	const u8 *at = data ? data : "";

	return (struct cursor){ .at = at, .end = at + size, .swap = swap };
}

static inline size_t cursor__left(const struct cursor *c)
{
	return (size_t)(c->end - c->at);
}

/* Returns the next `size` bytes and moves past them, or NULL. */
static inline const u8 *cursor__take(struct cursor *c, u64 size)
{
	const u8 *at = c->at;

	if (unlikely(size > cursor__left(c))) {
		c->overrun = true;
		c->at = c->end;
		return NULL;
	}
	c->at += size;
	return at;
}

/* load_uN(at, swap) reads unaligned and unchecked; cursor__uN(c) reads checked. */
DEFINE_INTEGER_READERS(16)
DEFINE_INTEGER_READERS(32)
DEFINE_INTEGER_READERS(64)

static inline u8 cursor__u8(struct cursor *c)
{
	const u8 *at = cursor__take(c, 1);

	return at ? *at : 0;
}

/* As cursor__take(), for a count from the input. */
static inline const u8 *cursor__array(struct cursor *c, u64 count, size_t size)
{
	return cursor__take(c, count > UINT32_MAX ? UINT64_MAX : count * size);
}

/* A cursor over the next `size` bytes. */
static inline struct cursor cursor__part(struct cursor *c, u64 size)
{
	const u8 *at = cursor__take(c, size);
	struct cursor part = cursor__over(at, at ? size : 0, c->swap);

	part.overrun = c->overrun;
	return part;
}

/* A string that ends with a NUL within the input; "" on overrun. */
static inline const char *cursor__string(struct cursor *c)
{
	const u8 *at = cursor__take(c, strnlen((const char *)c->at, cursor__left(c)) + 1);

	return at ? (const char *)at : "";
}
