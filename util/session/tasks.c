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
		*tasks__get(tasks, pid, tid) =
			(struct task){ pid, tid, interner__text(&tasks->names, comm) };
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
