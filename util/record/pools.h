/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The probes on a driver's own allocator. */
#pragma once

#include "util/live/event-spec.h"
#include "util/probe/probe.h"

#define MOST_POOL_FUNCTIONS 32

struct pool_probe {
	const char *text; /* "[MODULE:]FUNCTION [size=ARG] [ptr=ARG]" */
	bool allocates;
};

struct pool_functions {
	struct pool_probe at[MOST_POOL_FUNCTIONS];
	size_t nr;
};

/* A zeroed one has none. */
struct pools {
	struct probe_events installed;
};

/* Clears what a killed recorder left, installs the probes, and adds their events. */
int pools__open(struct pools *pools, const struct pool_functions *functions,
		struct event_specs *specs, struct strlist *warnings, struct error *err);
/* Once the events are closed. */
void pools__exit(struct pools *pools);
