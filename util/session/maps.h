// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What each process has mapped. An address space is a red-black tree whose nodes
 * are shared and copied on writing, so a fork costs nothing and a later change a
 * few nodes, however large the space.
 */
#pragma once

#include "util/symbol/dso.h"

#define MAX_MAP_NODES (4 * MIB)

struct user_map {
	u64 start;
	u64 end;
	u64 bias;		 /* from an address to its offset in the file */
	struct file_span mapped; /* before any other map cut it */
	struct dso *dso;
};

/* A zeroed one is empty. */
struct maps {
	struct map by_pid; /* to the root of its tree */
	u64 nodes;
	bool overflowed; /* past MAX_MAP_NODES, a process that maps more loses all its maps */
};

void maps__exit(struct maps *maps);
/* Takes the place of whatever it overlaps. */
void maps__insert(struct maps *maps, u32 pid, const struct user_map *map);
void maps__fork(struct maps *maps, u32 parent, u32 child);
void maps__clear(struct maps *maps, u32 pid);
/* Clears every process that is not a key of `pids`. */
void maps__keep(struct maps *maps, const struct map *pids);
/* Valid until the next change; NULL if nothing is mapped there. */
const struct user_map *maps__find(const struct maps *maps, u32 pid, u64 address);
