// SPDX-License-Identifier: GPL-2.0-or-later
/* The recorded tasks, as they stand at the record being handled. */
#pragma once

#include "util/base/intern.h"
#include "util/base/map.h"
#include "util/event/record.h"

struct task {
	u32 pid;
	u32 tid;
	const char *comm; /* NULL if unknown; equal names are equal pointers */
};

/* A zeroed one is empty. */
struct tasks {
	struct map by_tid;
	struct interner names;
	struct arena memory;
};

void tasks__exit(struct tasks *tasks);
/* Makes the task up if no record has told of it. A task stays after its exit, until its id is
 * reused. */
struct task *tasks__get(struct tasks *tasks, u32 pid, u32 tid);
/* Each takes a record without its trailer, and returns false if that is too short. */
bool tasks__comm(struct tasks *tasks, struct record record);
bool tasks__fork(struct tasks *tasks, struct record record);
