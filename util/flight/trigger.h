/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The conditions of --dump-when. */
#pragma once

#include "util/base/error.h"
#include "util/base/vec.h"

struct trigger {
	const char *text;
	char *figure;  /* of meminfo; NULL: the OOM killer */
	char relation; /* '>', '<', '+' for growth, or '-' for a fall */
	u64 amount;    /* in bytes */
	u64 lasting;   /* how long it must hold, in nanoseconds */
	bool started, fired;
	s64 baseline;
	u64 since;     /* when it began to hold */
	u64 last_held; /* when it last held; 0 once it has cleared */
};

struct triggers {
	struct trigger *at;
	size_t nr;
	size_t room;
};

/* "SUnreclaim>2G", "MemAvailable<5%", "SUnreclaim+500M", "MemAvailable-64M" or "oom"; those with a
 * figure may end in " for 1m". The text must outlive them. */
int triggers__add(struct triggers *triggers, const char *text, struct error *err);
void triggers__exit(struct triggers *triggers);
/* Looks at the machine. Returns the text of one that has just held for long enough, or NULL. */
const char *triggers__check(struct triggers *triggers, u64 now);
