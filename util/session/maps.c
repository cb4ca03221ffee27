// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The trees are built by splitting and joining, since those of sys/tree.h have
 * parent links and so cannot share nodes. Each function takes over the references
 * that it is given. Recursion is as deep as a tree is high.
 */
#include "util/session/maps.h"

enum side {
	BELOW,
	ABOVE
};

struct map_node {
	struct user_map map;
	struct map_node *child[2];
	u32 references;
	u8 height; /* in black nodes, itself included */
	bool red;
};

struct halves {
	struct map_node *side[2];
};

static struct map_node *hold(struct map_node *node)
{
	if (node)
		node->references++;
	return node;
}

static void release(struct maps *maps, struct map_node *node) // NOLINT(misc-no-recursion)
{
	if (!node || --node->references)
		return;
	release(maps, node->child[BELOW]);
	release(maps, node->child[ABOVE]);
	maps->nodes--;
	free(node);
}

static struct map_node *new_node(struct maps *maps, struct map_node like)
{
	like.references = 1;
	maps->nodes++;
	return xmemdup(&like, sizeof(like));
}

/* The node itself or a copy, which may be changed. */
static struct map_node *own(struct maps *maps, struct map_node *node)
{
	if (node->references == 1)
		return node;
	node->references--;
	hold(node->child[BELOW]);
	hold(node->child[ABOVE]);
	return new_node(maps, *node);
}

static bool is_red(const struct map_node *node)
{
	return node && node->red;
}

static u8 height(const struct map_node *node)
{
	return node ? node->height : 0;
}

static struct map_node *blacken(struct maps *maps, struct map_node *node)
{
	if (!is_red(node))
		return node;
	node = own(maps, node);
	node->red = false;
	node->height++;
	return node;
}

/* Hangs `middle`, with `low` beyond it, on one side of the taller tree. */
// NOLINTNEXTLINE(misc-no-recursion)
static struct map_node *graft(struct maps *maps, struct map_node *tall, struct map_node *middle,
			      struct map_node *low, enum side side)
{
	struct map_node *child;

	if (!tall || (!tall->red && tall->height == height(low))) {
		middle->child[!side] = tall;
		middle->child[side] = low;
		middle->red = true;
		middle->height = height(low);
		return middle;
	}
	tall = own(maps, tall);
	child = tall->child[side] = graft(maps, tall->child[side], middle, low, side);
	if (tall->red || !child->red || !is_red(child->child[side]))
		return tall;
	child->child[side] = blacken(maps, child->child[side]);
	tall->child[side] = child->child[!side];
	child->child[!side] = tall;
	child->height = tall->height;
	return child;
}

static struct map_node *join(struct maps *maps, struct map_node *below, struct map_node *middle,
			     struct map_node *above)
{
	below = blacken(maps, below);
	above = blacken(maps, above);
	return blacken(maps, height(below) >= height(above)
				     ? graft(maps, below, middle, above, ABOVE)
				     : graft(maps, above, middle, below, BELOW));
}

/* A map that spans the address is cut in two. */
// NOLINTNEXTLINE(misc-no-recursion)
static struct halves split(struct maps *maps, struct map_node *node, u64 address)
{
	struct halves parts = { 0 };
	struct map_node *upper;

	if (!node)
		return parts;
	node = own(maps, node);
	if (address <= node->map.start) {
		parts = split(maps, node->child[BELOW], address);
		parts.side[ABOVE] = join(maps, parts.side[ABOVE], node, node->child[ABOVE]);
	} else if (address >= node->map.end) {
		parts = split(maps, node->child[ABOVE], address);
		parts.side[BELOW] = join(maps, node->child[BELOW], node, parts.side[BELOW]);
	} else {
		upper = new_node(maps, *node);
		upper->map.start = node->map.end = address;
		parts.side[ABOVE] = join(maps, NULL, upper, node->child[ABOVE]);
		parts.side[BELOW] = join(maps, node->child[BELOW], node, NULL);
	}
	return parts;
}

void maps__keep(struct maps *maps, const struct map *pids)
{
	AUTO(map__exit) struct map before = maps->by_pid;

	maps->by_pid = (struct map){ 0 };
	for (size_t i = 0; before.slots && i <= before.mask; i++) {
		struct map_slot slot = before.slots[i];

		if (slot.value && map__get(pids, slot.key))
			map__put(&maps->by_pid, slot.key, slot.value);
		else
			release(maps, (void *)(uintptr_t)slot.value);
	}
}

void maps__exit(struct maps *maps)
{
	maps__keep(maps, &(struct map){ 0 });
}

void maps__clear(struct maps *maps, u32 pid)
{
	release(maps, (void *)(uintptr_t)map__remove(&maps->by_pid, pid));
}

void maps__insert(struct maps *maps, u32 pid, const struct user_map *map)
{
	struct halves at_start, at_end;

	if (map->start >= map->end)
		return;
	if (maps->nodes >= MAX_MAP_NODES) {
		maps->overflowed = true;
		maps__clear(maps, pid);
		return;
	}
	at_start = split(maps, map__get_pointer(&maps->by_pid, pid), map->start);
	at_end = split(maps, at_start.side[ABOVE], map->end);
	release(maps, at_end.side[BELOW]);
	map__put_pointer(&maps->by_pid, pid,
			 join(maps, at_start.side[BELOW], new_node(maps, (struct map_node){ *map }),
			      at_end.side[ABOVE]));
}

void maps__fork(struct maps *maps, u32 parent, u32 child)
{
	struct map_node *root = hold(map__get_pointer(&maps->by_pid, parent));

	maps__clear(maps, child);
	if (root)
		map__put_pointer(&maps->by_pid, child, root);
}

const struct user_map *maps__find(const struct maps *maps, u32 pid, u64 address)
{
	const struct map_node *node = map__get_pointer(&maps->by_pid, pid);

	while (node && (address < node->map.start || address >= node->map.end))
		node = node->child[address >= node->map.end];
	return node ? &node->map : NULL;
}
