// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/ledger/objects.h"

#include "util/base/alloc.h"

#define FIRST_SIZE 64
/* Up to here a shard is kept sparse, for speed; beyond, dense, for at most 45 bytes an object. */
#define SPARSE_SIZE 4096

static u32 capacity(u32 size)
{
	return size < SPARSE_SIZE ? size / 3 : size / 5 * 4;
}

static struct object_shard new_shard(u32 size)
{
	return (struct object_shard){ xcalloc(size, sizeof(struct object)), size, capacity(size) };
}

void objects__init(struct objects *objects)
{
	objects->seed = hash__seed();
	for (size_t i = 0; i < ARRAY_SIZE(objects->shards); i++)
		objects->shards[i] = new_shard(FIRST_SIZE);
}

void objects__exit(struct objects *objects)
{
	for (size_t i = 0; i < ARRAY_SIZE(objects->shards); i++)
		free(objects->shards[i].slots);
}

void objects__grow(struct objects *objects, struct object_shard *shard)
{
	struct object_shard old = *shard;

	*shard = new_shard(old.size + (old.size < SPARSE_SIZE ? old.size : old.size / 5 * 2));
	for (u32 i = 0; i < old.size; i++) {
		if (old.slots[i].address) {
			*objects__find(objects, old.slots[i].address).object = old.slots[i];
			shard->room--;
		}
	}
	free(old.slots);
}

const struct object *objects__next(const struct objects *objects, struct object_walk *walk)
{
	for (; walk->shard < ARRAY_SIZE(objects->shards); walk->shard++, walk->slot = 0) {
		const struct object_shard *shard = &objects->shards[walk->shard];

		while (walk->slot < shard->size)
			if (shard->slots[walk->slot++].address)
				return &shard->slots[walk->slot - 1];
	}
	return NULL;
}
