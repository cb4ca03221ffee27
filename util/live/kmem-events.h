// SPDX-License-Identifier: GPL-2.0-or-later
/* Which tracepoints tell of the kernel's allocators, and how each is best recorded. */
#pragma once

#include "util/live/event-spec.h"

struct kmem_choice {
	bool slab;
	bool page;
	bool stacks;	    /* on slab allocations; those of pages always have them */
	const char *filter; /* for the allocations, or NULL */
};

/* Adds those that this kernel has. One that is in the list already is adjusted, not repeated. */
int kmem_events__add(struct event_specs *specs, const struct kmem_choice *choice,
		     struct error *err);
/* Whether the event is an allocation that writing a file can cause. */
bool kmem_events__is_allocation(const char *name);
