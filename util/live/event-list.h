// SPDX-License-Identifier: GPL-2.0-or-later
/* The events that this machine can record. */
#pragma once

#include "util/base/error.h"
#include "util/base/vec.h"

struct listed_event {
	char *names; /* "NAME" or "NAME OR ALIAS" */
	const char *kind;
};

struct event_list {
	struct listed_event *at;
	size_t nr;
	size_t room;
};

/*
 * Appends, sorted within each kind, the events of a kind ("hw", "sw", "cache",
 * "tracepoint") or those that match a glob. A word with no wildcard may match anywhere
 * in a name. Fails if tracepoints cannot be read, having appended the others.
 */
int event_list__add(struct event_list *list, const char *wanted, struct error *err);
void event_list__exit(struct event_list *list);
