/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Adding and removing several events. */
#pragma once

#include "util/probe/probe.h"

struct probe_request {
	struct probe_target target;
	struct strlist definitions;
	bool force; /* a name that exists gets a suffix */
};

/* Resolves and names the events of every definition, beside those that are `installed`. */
int probe_request__plan(const struct probe_request *request, const struct probe_events *installed,
			struct probe_events *out, struct error *err);
/*
 * Installs all or none. Only a wildcard's match may be refused: it is then dropped with a note,
 * unless it was the definition's last.
 */
int probe_events__install(struct probe_events *events, struct error *err);

/* Globs, each perhaps after '!', joined by '&' and then by '|'. `alias` may be NULL. */
bool probe_filter__matches(const char *filter, const char *name, const char *alias);
/* By its name, or by GROUP:NAME. */
bool probe_event__matches(const struct probe_event *event, const char *filter);
