// SPDX-License-Identifier: GPL-2.0-or-later
/* Which slab cache an object came from. */
#pragma once

#include "util/ledger/keys.h"

#define LARGE_KMALLOC "[large kmalloc]"

/* A zeroed one is ready. */
struct cache_names {
	struct map of_class;
};

void cache_names__exit(struct cache_names *names);

/* The cache that serves a kmalloc, by its size class and flags, as slabinfo names it. */
const char *cache_names__of_kmalloc(struct cache_names *names, struct key_context *ctx,
				    u64 requested, u64 allocated, u64 gfp, u64 page_size);

/* For an event that does not name its cache: a call site takes objects of one size from one cache.
 * With no call site, the question is which cache has that size. */
u64 cache__question(u64 call_site, u64 size);
/* The name for FACT_CACHE, interned. One that no free told of is known only by its size. */
const char *cache__name(struct key_context *ctx, const u64 *facts);
/* What that gives for a cache of which only the objects' size is known. The caller frees it. */
char *cache__name_by_size(u64 size);

/* The names of the caches that the kernel shrinks under pressure, one on each line. */
void cache__set_reclaimable(struct key_context *ctx, const char *names);
/* If they were not given, by the names that such caches usually have. */
bool cache__is_reclaimable(const struct key_context *ctx, const char *name);
