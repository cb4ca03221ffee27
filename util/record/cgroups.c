// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/record/cgroups.h"

#include "util/base/file.h"
#include "util/base/strlist.h"
#include "util/data/write-record.h"

#include <dirent.h>
#include <sys/stat.h>

/* The controller is in version 2 unless a version 1 hierarchy has taken it. */
static char *find_hierarchy(void)
{
	return file__mount_point("cgroup", "perf_event") ?: file__mount_point("cgroup2", NULL);
}

DEFINE_AUTO(DIR, closedir)

/* A cgroup's id is the inode number of its folder. */
static void visit(struct buffer *out, const char *root, const char *path, struct strlist *pending)
{
	AUTO_FREE char *folder = xasprintf("%s%s", root, path);
	AUTO(closedir_p) DIR *dir = opendir(folder);
	struct stat st;

	if (!dir || fstat(dirfd(dir), &st))
		return;
	written__cgroup(out, st.st_ino, *path ? path : "/");
	for (const struct dirent *entry; (entry = readdir(dir));)
		if (entry->d_type == DT_DIR && strcmp(entry->d_name, ".") != 0 &&
		    strcmp(entry->d_name, "..") != 0)
			strlist__addf(pending, "%s/%s", path, entry->d_name);
}

void synthesize__cgroups(struct buffer *out)
{
	AUTO(strlist__exit) struct strlist pending = { 0 };
	AUTO_FREE char *root = find_hierarchy();

	/* With nothing mounted, every task is in the root, whose id is 1. */
	if (!root) {
		written__cgroup(out, 1, "/");
		return;
	}
	strlist__add(&pending, "");
	for (size_t i = 0; i < pending.nr; i++)
		visit(out, root, pending.at[i], &pending);
}
