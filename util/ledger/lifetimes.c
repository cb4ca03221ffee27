// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/ledger/lifetimes.h"

u64 lifetimes__bound(size_t bucket)
{
	u64 bound = 1000;

	while (bucket--)
		bound = bound > INT64_MAX / 10 ? INT64_MAX : bound * 10;
	return bound;
}

void lifetimes__add(struct lifetimes *lifetimes, u64 lifetime, struct lifetime_bucket freed)
{
	size_t bucket = 0;

	while (bucket < NR_LIFETIMES - 1 && lifetime > lifetimes__bound(bucket))
		bucket++;
	lifetimes->at[bucket].allocations += freed.allocations;
	lifetimes->at[bucket].bytes += freed.bytes;
}
