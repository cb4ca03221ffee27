// SPDX-License-Identifier: GPL-2.0-or-later
/* A session's events, one to a line, in the layout of perf script. */
#pragma once

#include "util/script/fields.h"
#include "util/script/sideband.h"
#include "util/session/session.h"

#define DEFAULT_MAX_STACK 127

struct script_options {
	struct field_choice fields;
	bool hide_chains;
	bool nanoseconds;
	u64 max_stack;
	u64 sideband; /* a BIT() for each kind that is shown */
	/* An empty set lets everything through. */
	struct map cpus, pids, tids;
	struct strlist comms;
};

void script_options__exit(struct script_options *options);

/* Runs the session, and adds to its warnings. */
int script__run(struct session *session, const struct script_options *options, FILE *out,
		struct error *err);
