// SPDX-License-Identifier: GPL-2.0-or-later
/* Which tracepoints tell of the kernel's allocators, and how each is best recorded. */
#pragma once

#include "util/base/allocator.h"
#include "util/base/strlist.h"
#include "util/record/pools.h"

struct kmem_choice {
	u64 allocators; /* a BIT() for each */

	bool stacks;	       /* on slab allocations; the others always have them */
	const char *filter;    /* for the allocations of slab and pages, or NULL */
	const char *cache;     /* only its allocations, or NULL */
	bool some_allocations; /* a filter, a cache or a process limits them */
	u64 sample_size;       /* 0: every event */
	bool no_bpf;
	struct pool_functions pool;
};

/*
 * Adds those that this kernel has, and to `caveats` what limits them. One that
 * is in the list already is adjusted, not repeated.
 */
int kmem_events__add(struct event_specs *specs, const struct kmem_choice *choice,
		     struct strlist *caveats, struct error *err);
/* Whether the event is an allocation that writing a file can cause. */
bool kmem_events__is_allocation(const char *name);
