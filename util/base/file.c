// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/base/file.h"

#include "util/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <mntent.h>

#define READ_SIZE (64 * KIB)

int file__read(const char *path, size_t limit, struct buffer *out, struct error *err)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return error__sys(err, "cannot open '%s'", path);
	for (size_t total = 0; total <= limit;) {
		ssize_t got;

		vec__reserve(out, READ_SIZE);
		got = TEMP_FAILURE_RETRY(read(fd, out->at + out->nr, READ_SIZE));
		if (got < 0)
			return error__sys(err, "cannot read '%s'", path);
		if (!got)
			return 0;
		out->nr += (size_t)got;
		total += (size_t)got;
	}
	return error__set(err, "'%s' is over the limit of %s", path, text__size((s64)limit).text);
}

char *file__first_line(const char *path)
{
	AUTO(buffer__exit) struct buffer text = { 0 };
	struct error ignored;

	if (file__read(path, MIB, &text, &ignored))
		return NULL;
	return xstrndup(buffer__string(&text), strcspn(buffer__string(&text), "\n"));
}

DEFINE_AUTO(FILE, endmntent)

char *file__mount_point(const char *type, const char *option)
{
	AUTO(endmntent_p) FILE *mounts = setmntent("/proc/self/mounts", "re");
	struct mntent mount;
	char line[2 * PATH_MAX];

	while (mounts && getmntent_r(mounts, &mount, line, sizeof(line)))
		if (!strcmp(mount.mnt_type, type) && (!option || hasmntopt(&mount, option)))
			return xstrdup(mount.mnt_dir);
	return NULL;
}

int file__write_all(int fd, const void *data, size_t size)
{
	for (const u8 *at = data; size;) {
		ssize_t put = TEMP_FAILURE_RETRY(write(fd, at, size));

		if (put < 0)
			return -1;
		at += put;
		size -= (size_t)put;
	}
	return 0;
}

char *file__path_again(int fd)
{
	return xasprintf("/proc/self/fd/%d", fd);
}

static int remove_entry(const char *path, const struct stat *st UNUSED, int kind UNUSED,
			struct FTW *place UNUSED)
{
	remove(path);
	return 0;
}

void file__remove_tree(const char *path)
{
	nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
