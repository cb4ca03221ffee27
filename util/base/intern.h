// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Gives each distinct byte string a small number, counting from 1 in the order
 * first seen, and one copy that stays in place. A zeroed interner is empty.
 */
#pragma once

#include "util/base/arena.h"

struct interned {
	const void *data;
	u32 size;
	u32 hash;
};

struct interner {
	VEC(struct interned) items;
	u32 *slots;
	size_t mask;
	u64 seed;
	struct arena arena;
};

void interner__exit(struct interner *in);
u32 interner__add(struct interner *in, const void *data, size_t size);
/* Returns 0 for bytes that were never added. */
u32 interner__find(const struct interner *in, const void *data, size_t size);
/* Returns the one copy of a text, so that equal texts are equal pointers. NULL stays NULL. */
const char *interner__text(struct interner *in, const char *text);

#define OTHER_NAME "[other]"
/* The same, but once there are `most` texts, unless that is 0, each new one is OTHER_NAME. */
const char *interner__text_within(struct interner *in, const char *text, size_t most);

/* The copy is aligned for a u64 and followed by a NUL. Number 0 is NULL. */
static inline const void *interner__data(const struct interner *in, u32 id)
{
	return id ? in->items.at[id - 1].data : NULL;
}

static inline size_t interner__size(const struct interner *in, u32 id)
{
	return id ? in->items.at[id - 1].size : 0;
}
