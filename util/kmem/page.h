// SPDX-License-Identifier: GPL-2.0-or-later
/* The page allocator's tracepoints, and the rules that book them. */
#pragma once

#include "util/kmem/origin.h"
#include "util/ledger/fate.h"
#include "util/ledger/ranges.h"

struct pages {
	struct origins *origins;
	struct ledger *ledger;
	struct ranges ranges;
	u64 page_size;
	bool by_pointer;	/* events give a struct page, not a frame number */
	bool reclaimable_first; /* migrate type 1 is Reclaimable, not Movable */
	u64 first_pointer;
	u64 pointer_gcd;
	u64 events;
	u64 free_requests;
	u64 free_request_bytes;
	struct fate_watcher watcher;
};

/* Their context is a struct pages. */
extern const struct tracepoint_handler page_handlers[];

/* Returns the facts that the recording supplies. */
u64 pages__init(struct pages *pages, struct origins *origins, struct ledger *ledger);
void pages__exit(struct pages *pages);
void pages__walk(struct pages *pages, held_fn *visit, void *ctx);
