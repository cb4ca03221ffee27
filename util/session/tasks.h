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
	u8 dead;	  /* 1 after its exit, 2 after the next sweep */
};

/* A zeroed one is empty. */
struct tasks {
	struct map by_tid;
	struct interner names;
	struct arena memory;
	size_t most_names; /* further ones are OTHER_NAME; 0: no limit */
};

void tasks__exit(struct tasks *tasks);
/* Makes the task up if no record has told of it. A task stays after its exit, until its id is
 * reused. */
struct task *tasks__get(struct tasks *tasks, u32 pid, u32 tid);
/* Each takes a record without its trailer, and returns false if that is too short. */
bool tasks__comm(struct tasks *tasks, struct record record);
bool tasks__fork(struct tasks *tasks, struct record record);
bool tasks__end(struct tasks *tasks, struct record record);
/* Drops the tasks that have no name, and those that were dead at the last sweep already. */
void tasks__sweep(struct tasks *tasks);
