// SPDX-License-Identifier: GPL-2.0-or-later
/* A hash table from any u64 to a non-zero u64. A zeroed map is empty. */
#pragma once

#include "util/base/hash.h"

struct map_slot {
	u64 key;
	u64 value; /* 0: the slot is free */
};

struct map {
	struct map_slot *slots;
	size_t nr;
	size_t mask;
	u64 seed;
};

/* Also leaves the map empty and usable. */
void map__exit(struct map *map);
void map__put(struct map *map, u64 key, u64 value);
/* Returns the value that the key had, or 0. */
u64 map__remove(struct map *map, u64 key);

static inline size_t map__home(const struct map *map, u64 key)
{
	return (size_t)(hash__word(map->seed, key) >> 32) & map->mask;
}

static inline struct map_slot *map__slot(const struct map *map, u64 key)
{
	size_t i = map__home(map, key);

	while (map->slots[i].key != key && map->slots[i].value)
		i = (i + 1) & map->mask;
	return &map->slots[i];
}

/* Declares `slot` as each that is in use, in no particular order. */
#define map__for_each(slot, map)                                                                   \
	for (struct map_slot * (slot) = (map)->slots;                                              \
	     (slot) && (slot) <= (map)->slots + (map)->mask; (slot)++)                             \
		if ((slot)->value)

static inline void *map_slot__pointer(const struct map_slot *slot)
{
	return (void *)(uintptr_t)slot->value;
}

/* Returns 0 for a key that is not there. */
static inline u64 map__get(const struct map *map, u64 key)
{
	return likely(map->slots) ? map__slot(map, key)->value : 0;
}

static inline void *map__get_pointer(const struct map *map, u64 key)
{
	return (void *)(uintptr_t)map__get(map, key);
}

static inline void map__put_pointer(struct map *map, u64 key, const void *value)
{
	map__put(map, key, (uintptr_t)value);
}
