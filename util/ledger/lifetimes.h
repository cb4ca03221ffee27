/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Frees, by how long what they freed had lived. */
#pragma once

#include "util/base/types.h"

#define NR_LIFETIMES 17

/* A zeroed one is empty. */
struct lifetimes {
	struct lifetime_bucket {
		u64 allocations;
		u64 bytes;
	} at[NR_LIFETIMES];
};

/* The longest lifetime in a bucket: 1 us, 10 us, 100 us and so on. */
u64 lifetimes__bound(size_t bucket);
void lifetimes__add(struct lifetimes *lifetimes, u64 lifetime, struct lifetime_bucket freed);
