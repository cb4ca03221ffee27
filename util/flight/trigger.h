/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The conditions of --dump-when. */
#pragma once

#include "util/base/error.h"
#include "util/base/vec.h"

struct trigger {
	const char *text;
	char *figure;  /* of meminfo; NULL: the OOM killer */
	char relation; /* '>', '<', or '+' for growth */
	u64 amount;    /* in bytes */
	bool started;
	s64 baseline;
	u64 last_held; /* when it last held; 0 once it has cleared */
};

struct triggers {
	struct trigger *at;
	size_t nr;
	size_t room;
};

/* "SUnreclaim>2G", "MemAvailable<5%", "SUnreclaim+500M" or "oom". The text must outlive them. */
int triggers__add(struct triggers *triggers, const char *text, struct error *err);
void triggers__exit(struct triggers *triggers);
/* Looks at the machine. Returns the text of one that has begun to hold, or NULL. */
const char *triggers__check(struct triggers *triggers, u64 now);
