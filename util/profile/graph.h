// SPDX-License-Identifier: GPL-2.0-or-later
/* The call graph of a histogram's row. */
#pragma once

#include "util/profile/profile.h"

/* A trace's chain from one of its frames on. */
struct tail {
	u32 trace;
	u32 from;
};

struct graph_source {
	const struct profile *profile;
	const struct event_profile *event;
	struct table *names; /* holds those that must be made up */
	u64 *nodes_left;
};

/* Fills an empty tree, and uses up the tails. False if `nodes_left` ran out. */
bool graph__build(struct tree *tree, const struct graph_source *source, struct tail *tails,
		  size_t count);

double event_profile__percent(const struct event_profile *event, u64 period);
