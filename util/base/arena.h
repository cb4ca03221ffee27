// SPDX-License-Identifier: GPL-2.0-or-later
/* Many small objects with one lifetime. A zeroed arena is empty. */
#pragma once

#include "util/base/vec.h"

struct arena {
	VEC(void *) blocks;
	u8 *next;
	size_t left;
};

void arena__exit(struct arena *arena);
/* Zeroed and aligned for a u64. */
NEVER_NULL void *arena__alloc(struct arena *arena, size_t size);
/* The copy is followed by a NUL. */
NEVER_NULL void *arena__copy(struct arena *arena, const void *data, size_t size);
NEVER_NULL char *arena__strdup(struct arena *arena, const char *text);
