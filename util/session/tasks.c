// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/session/tasks.h"

#define MAX_COMM 64

void tasks__exit(struct tasks *tasks)
{
	map__exit(&tasks->by_tid);
	interner__exit(&tasks->names);
	arena__exit(&tasks->memory);
}

struct task *tasks__get(struct tasks *tasks, u32 pid, u32 tid)
{
	struct task *task = map__get_pointer(&tasks->by_tid, tid);

	if (task)
		return task;
	task = arena__alloc(&tasks->memory, sizeof(*task));
	*task = (struct task){ pid, tid, tid ? NULL : interner__text(&tasks->names, "swapper") };
	map__put_pointer(&tasks->by_tid, tid, task);
	return task;
}

bool tasks__comm(struct tasks *tasks, struct record record)
{
	struct cursor *c = &record.body;
	u32 pid = cursor__u32(c);
	u32 tid = cursor__u32(c);
	AUTO_FREE char *comm = xstrndup((const char *)c->at, MIN(cursor__left(c), MAX_COMM));

	if (!c->overrun)
		*tasks__get(tasks, pid, tid) = (struct task){
			pid, tid, interner__text_within(&tasks->names, comm, tasks->most_names)
		};
	return !c->overrun;
}

bool tasks__fork(struct tasks *tasks, struct record record)
{
	struct cursor *c = &record.body;
	u32 pid = cursor__u32(c);
	u32 parent_pid = cursor__u32(c);
	u32 tid = cursor__u32(c);
	u32 parent_tid = cursor__u32(c);
	const char *comm;

	if (c->overrun)
		return false;
	comm = tasks__get(tasks, parent_pid, parent_tid)->comm;
	*tasks__get(tasks, pid, tid) = (struct task){ pid, tid, comm };
	return true;
}

bool tasks__end(struct tasks *tasks, struct record record)
{
	struct task *task;

	cursor__u64(&record.body); /* the process and its parent */
	task = map__get_pointer(&tasks->by_tid, cursor__u32(&record.body));
	if (task && !record.body.overrun)
		task->dead = 1;
	return !record.body.overrun;
}

void tasks__sweep(struct tasks *tasks)
{
	AUTO(tasks__exit)
	struct tasks before = { .by_tid = tasks->by_tid, .memory = tasks->memory };

	tasks->by_tid = (struct map){ 0 };
	tasks->memory = (struct arena){ 0 };
	map__for_each(slot, &before.by_tid) {
		struct task *task = map_slot__pointer(slot);

		if (!task->comm || task->dead > 1)
			continue;
		task->dead *= 2;
		*tasks__get(tasks, task->pid, task->tid) = *task;
	}
}
