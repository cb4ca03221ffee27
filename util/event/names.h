// SPDX-License-Identifier: GPL-2.0-or-later
/* perf's names for the hardware, software and cache events. */
#pragma once

#include "util/event/record.h"

struct event_name {
	const char *name; /* NULL ends the table */
	const char *alias;
	u32 type;
	u32 config;
};

extern const struct event_name event_names[];

/* By name or alias; NULL if there is none. */
const struct event_name *event_name__find(const char *name);
/* For an event whose name was not recorded, with any ":u" or ":k". The caller frees it. */
char *event_name__of_attr(const struct perf_event_attr *attr);
