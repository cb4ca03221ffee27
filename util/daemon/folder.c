// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/daemon/folder.h"

#include "util/base/file.h"
#include "util/base/parse.h"
#include "util/daemon/log.h"
#include "util/daemon/trust.h"
#include "util/data/pieces.h"
#include "util/flight/shelf.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#define NEARLY_FULL (8 * MIB)

struct entry {
	char *path;
	struct stat st;
};

struct entries {
	struct entry *at;
	size_t nr;
	size_t room;
};

static void entries__exit(struct entries *entries)
{
	vec__for_each(entry, entries)
		free(entry->path);
	vec__exit(entries);
}

/* Stamps are in local time, which can step back. */
static int compare_age(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return COMPARE(a->st.st_mtime, b->st.st_mtime) ?: strcmp(a->path, b->path);
}

/* Oldest first. */
static struct entries list(const char *folder)
{
	struct entries entries = { 0 };
	DIR *dir = opendir(folder);

	for (const struct dirent *each; dir && (each = readdir(dir));) {
		struct stat st;

		if (strcmp(each->d_name, ".") != 0 && strcmp(each->d_name, "..") != 0 &&
		    !fstatat(dirfd(dir), each->d_name, &st, AT_SYMLINK_NOFOLLOW))
			vec__push(&entries,
				  (struct entry){ xasprintf("%s/%s", folder, each->d_name), st });
	}
	if (dir)
		closedir(dir);
	vec__sort(&entries, compare_age);
	return entries;
}

static int keep_piece(const char *path, struct error *err)
{
	AUTO(shelf__exit) struct shelf shelf = { 0 };
	const char *piece = shelf__add(&shelf, path, false, err);

	if (piece)
		daemon__log("kept the last run's open piece as %s", piece);
	return piece ? 0 : -1;
}

int folder__prepare(const char *path, struct error *err)
{
	AUTO(entries__exit) struct entries entries = { 0 };
	struct stat st;

	if ((mkdir(path, S_IRWXU) && errno != EEXIST) || lstat(path, &st))
		return error__sys(err, "cannot make '%s'", path);
	if (!S_ISDIR(st.st_mode))
		return error__set(err, "'%s' is a link, or no folder; remove it", path);
	if (trust__check(path, err))
		return -1;
	chmod(path, S_IRWXU);
	entries = list(path);
	vec__for_each(entry, &entries) {
		if (S_ISLNK(entry->st.st_mode))
			return error__set(err, "'%s' is a link; remove it", entry->path);
		if (!strstr(entry->path, "/.") && pieces__is_open(entry->path) &&
		    keep_piece(entry->path, err))
			return -1;
	}
	return 0;
}

int folder__fifo(const char *path, const char *name, struct error *err)
{
	AUTO_FREE char *fifo = xasprintf("%s/%s", path, name);
	struct stat st;
	int fd;

	if (!lstat(fifo, &st) && S_ISFIFO(st.st_mode))
		unlink(fifo);
	fd = mkfifo(fifo, S_IRUSR | S_IWUSR)
		     ? -1
		     : open(fifo, O_RDWR | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
	return fd < 0 ? error__sys(err, "cannot make the fifo '%s'", fifo) : fd;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than a path is long. */
static u64 size_of(const struct entry *entry)
{
	AUTO(entries__exit) struct entries inside = { 0 };
	u64 size = (u64)entry->st.st_blocks * S_BLKSIZE;

	if (S_ISDIR(entry->st.st_mode))
		inside = list(entry->path);
	vec__for_each(each, &inside)
		size += size_of(each);
	return size;
}

static bool is_nearly_full(const char *path)
{
	struct statvfs disk;

	return !statvfs(path, &disk) && disk.f_blocks &&
	       (u64)disk.f_bavail * disk.f_frsize < NEARLY_FULL;
}

static bool is_piece(const struct entry *entry)
{
	return S_ISREG(entry->st.st_mode) && pieces__is_name(entry->path);
}

/* Returns the bytes freed: none unless it has a snapshot just if `dumps`. */
static u64 delete_piece(const struct entry *piece, bool dumps)
{
	AUTO_FREE char *path = shelf__snapshot_name(piece->path);
	struct entry snapshot = { path };
	bool is_dump = !lstat(path, &snapshot.st);
	u64 size;

	if (is_dump != dumps || unlink(piece->path))
		return 0;
	size = size_of(piece) + size_of(&snapshot);
	file__remove_tree(path);
	return size;
}

u64 folder__trim(const char *path, u64 limit)
{
	AUTO(entries__exit) struct entries entries = { 0 };
	const struct entry *latest = NULL;
	struct stat st;
	u64 used = 0;

	if (!lstat(path, &st) && S_ISDIR(st.st_mode))
		entries = list(path);
	vec__for_each(entry, &entries) {
		used += size_of(entry);
		if (is_piece(entry))
			latest = entry;
	}
	for (int dumps = 0; dumps < 2; dumps++) {
		vec__for_each(entry, &entries) {
			u64 freed;

			if (used <= limit && (dumps || !is_nearly_full(path)))
				break;
			freed = is_piece(entry) && entry != latest ? delete_piece(entry, dumps) : 0;
			used -= MIN(used, freed);
		}
	}
	return used;
}
