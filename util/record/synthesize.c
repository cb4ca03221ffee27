// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/record/synthesize.h"

#include "util/base/file.h"
#include "util/base/lines.h"
#include "util/data/write-record.h"

#include <sys/mman.h>

#define COMM_SIZE 16

/* A file of /proc that is missing or unreadable has no lines, and one whose task exits has no more.
 */
static bool open_lines(struct lines *lines, const char *path)
{
	struct error ignored;

	return !lines__open(lines, path, &ignored);
}

static char *next_line(struct lines *lines)
{
	struct error ignored;
	char *line;

	return lines__next(lines, &line, &ignored) > 0 ? line : NULL;
}

static void synthesize_maps(struct buffer *out, u32 pid)
{
	AUTO_FREE char *path = xasprintf("/proc/%u/maps", pid);
	AUTO(lines__exit) struct lines maps = { 0 };
	bool readable = open_lines(&maps, path);

	for (const char *line; readable && (line = next_line(&maps));) {
		struct written_mapping map = { .pid = pid, .tid = pid };
		char mode[5] = "";
		int name = 0;
		u64 end;

		if (sscanf(line, "%llx-%llx %4s %llx %x:%x %llu %n", &map.start, &end, mode,
			   &map.offset, &map.major, &map.minor, &map.inode, &name) != 7 ||
		    mode[2] != 'x')
			continue;
		map.size = end - map.start;
		map.prot = PROT_EXEC | (mode[0] == 'r' ? PROT_READ : 0) |
			   (mode[1] == 'w' ? PROT_WRITE : 0);
		map.flags = mode[3] == 's' ? MAP_SHARED : MAP_PRIVATE;
		written__user_map(out, &map, line[name] ? line + name : "//anon");
	}
}

/* Reads "TID (NAME) STATE PARENT ...", where the name may hold any character. */
static void synthesize_thread(struct buffer *out, u32 pid, u32 tid)
{
	AUTO_FREE char *path = xasprintf("/proc/%u/task/%u/stat", pid, tid);
	AUTO(buffer__exit) struct buffer text = { 0 };
	struct error ignored;
	char *name, *end;
	u32 parent;

	if (file__read(path, MIB, &text, &ignored))
		return;
	name = strchr(buffer__string(&text), '(');
	end = name ? strrchr(name, ')') : NULL;
	if (!end || sscanf(end, ") %*c %u", &parent) != 1)
		return;
	/* /proc lengthens the names of kernel threads; the kernel's own records hold 15 bytes. */
	name[MIN(end - name, COMM_SIZE)] = '\0';
	written__fork(out, pid, tid, tid == pid ? parent : pid);
	written__comm(out, pid, tid, name + 1);
}

static void synthesize_process(struct buffer *out, pid_t pid, bool with_maps)
{
	AUTO(pidlist__exit) struct pidlist tids = { 0 };

	pidlist__of_process(&tids, pid);
	vec__for_each(tid, &tids)
		synthesize_thread(out, (u32)pid, (u32)*tid);
	if (with_maps)
		synthesize_maps(out, (u32)pid);
}

void synthesize__tasks(struct buffer *out, const struct target *target)
{
	AUTO(pidlist__exit) struct pidlist all = { 0 };
	const struct pidlist *pids = target->processes.nr ? &target->processes : &all;

	if (pids == &all)
		pidlist__of_machine(&all);
	vec__for_each(pid, pids)
		synthesize_process(out, *pid, !target->on_exec);
}
