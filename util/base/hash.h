// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Hashing for tables whose keys come from the input. Each table draws its own
 * seed, so no input can be made to collide; nothing that is printed may depend
 * on the order of a table's slots.
 */
#pragma once

#include "util/base/types.h"

u64 hash__seed(void);
u64 hash__bytes(u64 seed, const void *data, size_t size);

/* The high bits are the best mixed. Chain calls, as the seed, for several words. */
static inline u64 hash__word(u64 seed, u64 word)
{
	u64 h = (word ^ seed) * 0x9e3779b97f4a7c15ULL;

	return (h ^ (h >> 32)) * 0xd6e8feb86659fd93ULL;
}
