// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/daemon/trust.h"

#include "util/base/vec.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>

char *trust__absolute(const char *path)
{
	AUTO_FREE char *here = *path == '/' ? NULL : get_current_dir_name();

	return here ? xasprintf("%s/%s", here, path) : xstrdup(path);
}

/* On the way, a sticky folder such as /tmp is safe: nobody else can replace what is ours. */
static int check_one(const char *path, bool on_the_way, struct error *err)
{
	struct stat st;

	if (lstat(path, &st))
		return error__sys(err, "cannot use '%s'", path);
	if (st.st_uid && st.st_uid != geteuid())
		return error__set(err, "'%s' belongs to user %u, who could change it; use chown",
				  path, st.st_uid);
	if (S_ISLNK(st.st_mode) || (on_the_way && (st.st_mode & S_ISVTX)))
		return 0;
	if (st.st_mode & (S_IWGRP | S_IWOTH))
		return error__set(err, "others can write '%s'; use chmod go-w", path);
	return 0;
}

static int check_each(char *path, struct error *err)
{
	for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		if (check_one(path, true, err))
			return -1;
		*slash = '/';
	}
	return check_one(path, false, err);
}

int trust__check(const char *path, struct error *err)
{
	AUTO_FREE char *typed = trust__absolute(path), *real = realpath(path, NULL);

	if (!real)
		return error__sys(err, "cannot use '%.800s'", path);
	return check_each(real, err) ?: check_each(typed, err);
}

int trust__open(const char *path, int flags, struct error *err)
{
	struct stat st;
	int fd;

	if (!lstat(path, &st) && (!S_ISREG(st.st_mode) || st.st_nlink > 1))
		return error__set(err, "'%s' is a link, or no regular file; remove it", path);
	fd = open(path, flags | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
	if (fd < 0)
		return error__sys(err, "cannot open '%s'", path);
	fchmod(fd, S_IRUSR | S_IWUSR);
	return fd;
}

bool trust__peer(int socket, uid_t *uid)
{
	struct ucred peer = { .uid = (uid_t)-1 };
	socklen_t size = sizeof(peer);

	getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size);
	*uid = peer.uid;
	return peer.uid == geteuid();
}
