// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/daemon/base.h"

#include "util/base/parse.h"
#include "util/daemon/config.h"
#include "util/daemon/trust.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>

/* A base that has other uses, as a home directory does, keeps its mode. */
static bool holds_only_ours(void)
{
	static const char *const ours[] = { ".", "..", "lock", "output", "control" };
	DIR *dir = opendir(".");
	bool only = dir;

	for (const struct dirent *each; only && (each = readdir(dir));) {
		only = starts_with(each->d_name, SESSION_PREFIX);
		for (size_t i = 0; i < ARRAY_SIZE(ours); i++)
			only |= !strcmp(each->d_name, ours[i]);
	}
	if (dir)
		closedir(dir);
	return only;
}

static int take_lock(struct base *base, struct error *err)
{
	struct flock lock = { .l_type = F_WRLCK };

	base->lock = trust__open("lock", O_RDWR, err);
	if (base->lock < 0)
		return -1;
	if (fcntl(base->lock, F_SETLK, &lock)) {
		if (errno != EAGAIN && errno != EACCES)
			return error__sys(err, "cannot lock it");
		fcntl(base->lock, F_GETLK, &lock);
		return error__set(err,
				  "another daemon (pid %d) owns it; run 'kmperf daemon stop', or "
				  "give another --base",
				  lock.l_pid);
	}
	/* The lock holds even if a full disk has no room for the number. */
	if (!ftruncate(base->lock, 0))
		dprintf(base->lock, "%d", getpid());
	return 0;
}

static int start_listening(struct base *base, struct error *err)
{
	const struct sockaddr_un address = { AF_UNIX, "control" };
	struct stat st;
	int fd;

	if (!lstat(address.sun_path, &st) && !S_ISSOCK(st.st_mode))
		return error__set(err, "'control' is a link, or no socket; remove it");
	unlink(address.sun_path);
	fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (fd < 0)
		return error__sys(err, "cannot make a socket");
	base->socket = fd;
	if (bind(fd, &address, sizeof(address)) || chmod(address.sun_path, S_IRUSR | S_IWUSR) ||
	    listen(fd, SOMAXCONN))
		return error__sys(err, "cannot listen on 'control'");
	return 0;
}

int base__claim(struct base *base, const char *path, struct error *err)
{
	umask(S_IRWXG | S_IRWXO);
	if (mkdir(path, S_IRWXU) && errno != EEXIST)
		return error__sys(err, "cannot make the base '%.800s'", path);
	if (trust__check(path, err))
		return -1;
	base->path = trust__absolute(path);
	if (chdir(path))
		return error__sys(err, "cannot enter the base '%.800s'", path);
	if (holds_only_ours())
		chmod(".", S_IRWXU);
	if (take_lock(base, err) || start_listening(base, err))
		return error__prefix(err, "the base '%.800s'", path);
	return 0;
}

void base__exit(struct base *base)
{
	if (base->socket >= 0)
		unlink("control");
	auto_close(&base->socket);
	auto_close(&base->lock);
	free(base->path);
	*base = (struct base)BASE_INIT;
}

/* Through a descriptor, since an address has room for only 107 bytes of a path. */
static int connect_within(int fd, const char *path)
{
	AUTO_CLOSE int folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	AUTO_CLOSE int file =
		folder < 0 ? -1 : openat(folder, "control", O_PATH | O_NOFOLLOW | O_CLOEXEC);
	struct sockaddr_un address = { AF_UNIX };

	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d", file);
	return file < 0 ? -1 : connect(fd, &address, sizeof(address));
}

int base__connect(const char *path, int patience, struct error *err)
{
	const struct timeval timeout = { patience };
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	uid_t owner;

	if (fd < 0)
		return error__sys(err, "cannot make a socket");
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout));
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout));
	if (!connect_within(fd, path)) {
		if (trust__peer(fd, &owner))
			return fd;
		error__format(err, ERROR_PLAIN,
			      "the daemon in '%.800s' is user %u's; run this as that user", path,
			      owner);
	} else if (errno == ENOENT || errno == ECONNREFUSED) {
		error__format(err, ERROR_PLAIN,
			      "no daemon runs in '%.800s'; 'kmperf daemon start' starts one", path);
	} else {
		error__format(err, ERROR_ERRNO, "cannot reach the daemon in '%.800s'", path);
	}
	close(fd);
	return -1;
}
