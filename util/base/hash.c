// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/base/hash.h"

#include <bsd/stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

u64 hash__seed(void)
{
	u64 seed;

	arc4random_buf(&seed, sizeof(seed));
	return seed;
}

u64 hash__bytes(u64 seed, const void *data, size_t size)
{
	return data ? XXH3_64bits_withSeed(data, size, seed) : seed;
}
