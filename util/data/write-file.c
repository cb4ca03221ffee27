// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/data/write-file.h"

#include "util/base/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>

static int refuse(const char *path, const char *what, struct error *err)
{
	return error__set(err, "cannot record to '%s': it is %s; name a file", path, what);
}

static int open_device(struct outfile *file, const char *path, struct error *err)
{
	file->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	if (file->fd < 0)
		return error__sys(err, "cannot open '%s'", path);
	file->path = xstrdup(path);
	return lseek(file->fd, 0, SEEK_SET) ? refuse(path, "not seekable", err) : 0;
}

static int open_temporary(struct outfile *file, const char *path, struct error *err)
{
	AUTO_FREE char *copy = xstrdup(path);
	AUTO_FREE char *temporary = xasprintf("%s/.kmperf-XXXXXX", dirname(copy));

	file->fd = mkostemp(temporary, O_CLOEXEC);
	if (file->fd < 0)
		return error__set(err, "cannot create '%s': %s; choose another place", path,
				  strerror(errno));
	file->path = xstrdup(path);
	file->temporary = steal(temporary);
	file->regular = true;
	return 0;
}

/* A symbolic link stays, and leads to the new recording. */
static int open_replacement(struct outfile *file, const char *path, struct error *err)
{
	AUTO_FREE char *target = realpath(path, NULL);
	AUTO_FREE char *old = NULL;
	struct stat st;

	if (!target)
		return error__sys(err, "cannot resolve '%s'", path);
	old = xasprintf("%s.old", target);
	if (!lstat(old, &st) && !S_ISREG(st.st_mode) && !S_ISLNK(st.st_mode))
		return error__set(err,
				  "cannot keep '%s' as '%s', which is not a file; move one of them",
				  path, old);
	return open_temporary(file, target, err);
}

bool outfile__is_stream(const char *path)
{
	struct stat st;

	return !strcmp(path, "-") || (!stat(path, &st) && S_ISFIFO(st.st_mode));
}

static int open_stream(struct outfile *file, const char *path, struct error *err)
{
	struct stat ours, out;

	file->fd = strcmp(path, "-") ? open(path, O_WRONLY | O_CLOEXEC)
				     : fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (file->fd < 0)
		return error__sys(err, "cannot open '%s'", path);
	file->path = xstrdup(path);
	file->stream = true;
	if (isatty(file->fd))
		return refuse(path, "a terminal", err);
	if (!fstat(file->fd, &ours) && !fstat(STDOUT_FILENO, &out) && ours.st_dev == out.st_dev &&
	    ours.st_ino == out.st_ino && dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		return error__sys(err, "cannot keep other output out of '%s'", path);
	return 0;
}

int outfile__open(struct outfile *file, const char *path, struct error *err)
{
	struct stat st;

	*file = (struct outfile){ .fd = -1 };
	if (outfile__is_stream(path))
		return open_stream(file, path, err);
	if (stat(path, &st)) {
		if (errno != ENOENT || !*path)
			return error__sys(err, "cannot record to '%s'", path);
		if (!lstat(path, &st))
			return refuse(path, "a link that leads nowhere", err);
		if (path[strlen(path) - 1] == '/')
			return refuse(path, "a folder's name", err);
		return open_temporary(file, path, err);
	}
	if (S_ISREG(st.st_mode))
		return open_replacement(file, path, err);
	if (S_ISCHR(st.st_mode))
		return open_device(file, path, err);
	return refuse(path, S_ISDIR(st.st_mode) ? "a folder" : "a socket or disk", err);
}

void outfile__open_memory(struct outfile *file, struct buffer *memory)
{
	*file = (struct outfile){ -1, xstrdup("memory"), .stream = true, .memory = memory };
}

int outfile__publish(struct outfile *file, struct error *err)
{
	AUTO_FREE char *old = xasprintf("%s.old", file->path);
	struct stat st;

	if (!file->temporary)
		return 0;
	if (!lstat(file->path, &st) && st.st_size && rename(file->path, old))
		return error__sys(err, "cannot rename '%s' to '%s'", file->path, old);
	if (rename(file->temporary, file->path))
		return error__sys(err, "cannot create '%s'", file->path);
	free(steal(file->temporary));
	return 0;
}

int outfile__sync(const struct outfile *file, bool name)
{
	AUTO_FREE char *copy = xstrdup(file->path);
	AUTO_CLOSE int folder = -1;

	if (!file->regular)
		return 0;
	if (name)
		folder = open(dirname(copy), O_RDONLY | O_CLOEXEC);
	if (folder >= 0)
		fsync(folder);
	return fdatasync(file->fd) && errno != EINVAL ? -1 : 0;
}

void outfile__exit(struct outfile *file)
{
	if (file->path)
		close(file->fd);
	if (file->temporary)
		unlink(file->temporary);
	free(steal(file->temporary));
	free(steal(file->path));
}
