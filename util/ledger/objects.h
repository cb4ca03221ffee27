// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Outstanding objects by address, in open addressing. The table grows one
 * shard at a time, so that growing never doubles the memory in use.
 */
#pragma once

#include "util/base/hash.h"

#define OBJECT_SHARD_BITS 8
/* Of an object that is off the books, and only waits for its free. */
#define FREED_SITE UINT32_MAX

struct object {
	u64 address; /* 0: the slot is free */
	u64 time;
	u32 site;
	u32 cpu;
};

struct object_shard {
	struct object *slots;
	u32 size;
	u32 room; /* objects that may still come before it grows */
};

struct objects {
	u64 seed;
	struct object_shard shards[1 << OBJECT_SHARD_BITS];
};

/* An object's slot, or the free one where it would go. Good until the table changes. */
struct object_place {
	struct object_shard *shard;
	struct object *object;
};

void objects__init(struct objects *objects);
void objects__exit(struct objects *objects);
void objects__grow(struct objects *objects, struct object_shard *shard);

struct object_walk {
	u32 shard;
	u32 slot;
};

/* From a zeroed walk, each object in no particular order; then NULL. */
const struct object *objects__next(const struct objects *objects, struct object_walk *walk);

static inline u32 object_shard__home(const struct object_shard *shard, u64 hash)
{
	return (u32)(((u64)(u32)(hash >> (32 - OBJECT_SHARD_BITS)) * shard->size) >> 32);
}

static inline u32 object_shard__next(const struct object_shard *shard, u32 at)
{
	return at + 1 == shard->size ? 0 : at + 1;
}

static inline void objects__prefetch(const struct objects *objects, u64 address)
{
	u64 hash = hash__word(objects->seed, address);
	const struct object_shard *shard = &objects->shards[hash >> (64 - OBJECT_SHARD_BITS)];
	const struct object *home = &shard->slots[object_shard__home(shard, hash)];

	__builtin_prefetch(home);
	__builtin_prefetch(home + 1);
}

static inline struct object_place objects__find(struct objects *objects, u64 address)
{
	u64 hash = hash__word(objects->seed, address);
	struct object_shard *shard = &objects->shards[hash >> (64 - OBJECT_SHARD_BITS)];
	u32 at = object_shard__home(shard, hash);

	while (shard->slots[at].address != address && shard->slots[at].address)
		at = object_shard__next(shard, at);
	return (struct object_place){ shard, &shard->slots[at] };
}

/* Adds the object, or replaces the one that has its address. */
static inline void objects__put(struct objects *objects, struct object_place place,
				struct object object)
{
	bool added = !place.object->address;

	*place.object = object;
	if (added && unlikely(!--place.shard->room))
		objects__grow(objects, place.shard);
}

static inline void objects__remove(const struct objects *objects, struct object_place place)
{
	struct object_shard *shard = place.shard;
	u32 hole = (u32)(place.object - shard->slots);

	/* Pull back each later object whose search would otherwise stop at the hole. */
	for (u32 at = object_shard__next(shard, hole); shard->slots[at].address;
	     at = object_shard__next(shard, at)) {
		u32 home = object_shard__home(shard,
					      hash__word(objects->seed, shard->slots[at].address));

		if (at - home >= at - hole) {
			shard->slots[hole] = shard->slots[at];
			hole = at;
		}
	}
	shard->slots[hole].address = 0;
	shard->room++;
}
