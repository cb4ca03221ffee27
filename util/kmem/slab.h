// SPDX-License-Identifier: GPL-2.0-or-later
/* The slab allocator's tracepoints, and the rules that book them. */
#pragma once

#include "util/kmem/objects.h"
#include "util/kmem/twice.h"
#include "util/session/session.h"

struct slab {
	struct session *session;
	struct ledger *ledger;
	struct objects objects;
	struct twice twice;
	u64 largest_small; /* bytes; a kmalloc above this goes to the page allocator */
	u64 events;
};

/* Their context is a struct slab. */
extern const struct tracepoint_handler slab_handlers[];

void slab__init(struct slab *slab, struct session *session, struct ledger *ledger);
void slab__exit(struct slab *slab);
