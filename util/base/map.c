// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/base/map.h"

#include "util/base/alloc.h"

#define FIRST_SIZE 16

void map__exit(struct map *map)
{
	free(map->slots);
	*map = (struct map){ 0 };
}

static void grow(struct map *map)
{
	size_t old_size = map->slots ? map->mask + 1 : 0;
	size_t size = old_size ? 2 * old_size : FIRST_SIZE;
	struct map_slot *old = map->slots;

	if (!old)
		map->seed = hash__seed();
	map->slots = xcalloc(size, sizeof(*old));
	map->mask = size - 1;
	for (size_t i = 0; i < old_size; i++)
		if (old[i].value)
			*map__slot(map, old[i].key) = old[i];
	free(old);
}

void map__put(struct map *map, u64 key, u64 value)
{
	struct map_slot *slot;

	if (!map->slots || map->nr > map->mask / 2)
		grow(map);
	slot = map__slot(map, key);
	map->nr += !slot->value;
	*slot = (struct map_slot){ key, value };
}

u64 map__remove(struct map *map, u64 key)
{
	u64 value = map__get(map, key);
	size_t hole;

	if (!value)
		return 0;
	hole = (size_t)(map__slot(map, key) - map->slots);
	/* Pull back each later entry whose search would otherwise stop at the hole. */
	for (size_t i = (hole + 1) & map->mask; map->slots[i].value; i = (i + 1) & map->mask) {
		size_t home = map__home(map, map->slots[i].key);

		if (((i - home) & map->mask) >= ((i - hole) & map->mask)) {
			map->slots[hole] = map->slots[i];
			hole = i;
		}
	}
	map->slots[hole].value = 0;
	map->nr--;
	return value;
}
