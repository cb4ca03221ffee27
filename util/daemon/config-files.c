// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/daemon/config-files.h"

#include "util/base/perfconfig.h"
#include "util/daemon/trust.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

/* Looking, unlike inotify, also sees a link or a folder on the way being replaced. */
static void look(struct config_files *files, struct buffer *state)
{
	AUTO(strlist__exit) struct strlist used = files->in_use;

	files->in_use = (struct strlist){ 0 };
	state->nr = 0;
	vec__for_each(path, &files->paths) {
		struct stat st = { 0 };

		if (!stat(*path, &st) || strlist__has(&used, *path))
			strlist__add(&files->in_use, *path);
		buffer__printf(state, "%llu %llu %llu.%ld;", (u64)st.st_ino, (u64)st.st_size,
			       (u64)st.st_ctim.tv_sec, st.st_ctim.tv_nsec);
	}
}

void config_files__init(struct config_files *files, const char *path)
{
	AUTO(strlist__exit) struct strlist typed = { 0 };

	*files = (struct config_files){ 0 };
	if (path)
		strlist__add(&typed, path);
	else
		perfconfig__paths(&typed);
	vec__for_each(each, &typed)
		vec__push(&files->paths, trust__absolute(*each));
	if (path)
		strlist__append(&files->in_use, &files->paths);
	look(files, &files->taken);
}

void config_files__exit(struct config_files *files)
{
	strlist__exit(&files->paths);
	strlist__exit(&files->in_use);
	buffer__exit(&files->taken);
	buffer__exit(&files->previous);
}

/* The kernel gives no read lease on a file that is open for writing. The lease ends at once. */
static bool is_being_written(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	return fd >= 0 && fcntl(fd, F_SETLEASE, F_RDLCK) && errno == EAGAIN;
}

static bool is_same(struct buffer *a, struct buffer *b)
{
	return !strcmp(buffer__string(a), buffer__string(b));
}

bool config_files__was_saved(struct config_files *files)
{
	AUTO(buffer__exit) struct buffer before = files->previous;

	files->previous = (struct buffer){ 0 };
	look(files, &files->previous);
	if (!is_same(&files->previous, &before) || is_same(&files->previous, &files->taken))
		return false;
	vec__for_each(path, &files->in_use)
		if (is_being_written(*path))
			return false;
	files->taken.nr = 0;
	buffer__put(&files->taken, before.at, before.nr);
	return true;
}
