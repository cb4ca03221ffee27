// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/flight/roll.h"

#include "util/base/vec.h"
#include "util/data/write-record.h"

#include <bsd/string.h>

/* A program that makes code as it runs maps without end; its latest maps are kept. */
#define MOST_MAPS 4096

struct thread {
	u32 pid;
	u32 tid;
	char name[NOTE_NAME_SIZE];
};

struct mapped {
	struct written_mapping map;
	char *path;
};

struct process {
	u32 pid;
	u32 threads;
	VEC(struct mapped) maps;
};

static void unmap_all(struct process *process)
{
	vec__for_each(mapped, &process->maps)
		free(mapped->path);
	vec__exit(&process->maps);
}

void roll__exit(struct roll *roll)
{
	map__for_each(slot, &roll->threads)
		free(map_slot__pointer(slot));
	map__for_each(slot, &roll->processes) {
		unmap_all(map_slot__pointer(slot));
		free(map_slot__pointer(slot));
	}
	map__exit(&roll->threads);
	map__exit(&roll->processes);
}

static void end_thread(struct roll *roll, u32 tid)
{
	AUTO_FREE struct thread *thread = map__get_pointer(&roll->threads, tid);
	struct process *process = thread ? map__get_pointer(&roll->processes, thread->pid) : NULL;

	map__remove(&roll->threads, tid);
	if (!process || --process->threads)
		return;
	map__remove(&roll->processes, process->pid);
	unmap_all(process);
	free(process);
}

static struct thread *get_thread(struct roll *roll, u32 pid, u32 tid)
{
	struct thread *thread = map__get_pointer(&roll->threads, tid);

	if (thread && thread->pid == pid)
		return thread;
	end_thread(roll, tid);
	if (!map__get(&roll->processes, pid))
		map__put_pointer(&roll->processes, pid,
				 xmemdup(&(struct process){ pid }, sizeof(struct process)));
	((struct process *)map__get_pointer(&roll->processes, pid))->threads++;
	thread = xmemdup(&(struct thread){ pid, tid }, sizeof(*thread));
	map__put_pointer(&roll->threads, tid, thread);
	return thread;
}

static void add_map(struct process *process, struct written_mapping map, const char *path)
{
	size_t kept = 0, too_many = process->maps.nr == MOST_MAPS;

	vec__for_each(old, &process->maps) {
		if ((too_many && old == process->maps.at) ||
		    (old->map.start >= map.start &&
		     old->map.start + old->map.size <= map.start + map.size))
			free(old->path);
		else
			process->maps.at[kept++] = *old;
	}
	process->maps.nr = kept;
	vec__push(&process->maps, (struct mapped){ map, xstrdup(path) });
}

static void take_fork(struct roll *roll, struct record record)
{
	u32 pid = cursor__u32(&record.body), parent_pid = cursor__u32(&record.body);
	u32 tid = cursor__u32(&record.body), parent_tid = cursor__u32(&record.body);
	struct thread *thread = get_thread(roll, pid, tid);
	struct process *process = map__get_pointer(&roll->processes, pid);
	const struct process *parent = map__get_pointer(&roll->processes, parent_pid);

	if (tid != parent_tid)
		strlcpy(thread->name, roll__name(roll, parent_tid), sizeof(thread->name));
	if (!parent || parent == process || (record.misc & PERF_RECORD_MISC_FORK_EXEC))
		return;
	unmap_all(process);
	vec__for_each(mapped, &parent->maps)
		vec__push(&process->maps, (struct mapped){ mapped->map, xstrdup(mapped->path) });
}

void roll__see(struct roll *roll, const u8 *at)
{
	struct record record = record__at(at, false);
	const u32 *ids = (const u32 *)record.body.at;
	const struct written_mapping *map = (const void *)ids;
	struct process *process;

	switch (record.type) {
	case PERF_RECORD_FORK:
		take_fork(roll, record);
		break;
	case PERF_RECORD_EXIT:
		end_thread(roll, ids[2]);
		break;
	case PERF_RECORD_COMM:
		strlcpy(get_thread(roll, ids[0], ids[1])->name, (const char *)(ids + 2),
			NOTE_NAME_SIZE);
		if (record.misc & PERF_RECORD_MISC_COMM_EXEC)
			unmap_all(map__get_pointer(&roll->processes, ids[0]));
		break;
	case PERF_RECORD_MMAP2:
		process = map__get_pointer(&roll->processes, map->pid);
		if (process)
			add_map(process, *map, (const char *)(map + 1));
		break;
	default:
		break;
	}
}

const char *roll__name(const struct roll *roll, u32 tid)
{
	const struct thread *thread = map__get_pointer(&roll->threads, tid);

	return thread ? thread->name : "";
}

void roll__write(const struct roll *roll, struct buffer *out)
{
	/* A process's first thread must be known before its others. */
	for (int leaders = 1; leaders >= 0; leaders--) {
		map__for_each(slot, &roll->threads) {
			const struct thread *thread = map_slot__pointer(slot);

			if ((thread->tid == thread->pid) != leaders)
				continue;
			if (!leaders)
				written__fork(out, thread->pid, thread->tid, thread->pid);
			if (*thread->name)
				written__comm(out, thread->pid, thread->tid, thread->name);
		}
	}
	map__for_each(slot, &roll->processes) {
		const struct process *process = map_slot__pointer(slot);

		vec__for_each(mapped, &process->maps) {
			struct written_mapping map = mapped->map;

			map.pid = map.tid = process->pid;
			written__user_map(out, &map, mapped->path);
		}
	}
}
