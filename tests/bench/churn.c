// SPDX-License-Identifier: GPL-2.0-or-later
/* churn ROUNDS DIR: drives the kernel's allocators through ordinary system calls. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void round_trip(const int fd[2], size_t size)
{
	static char buf[4096];

	if (write(fd[1], buf, size) < 0 || read(fd[0], buf, size) < 0)
		err(1, "round trip");
	close(fd[0]);
	close(fd[1]);
}

static void churn_files(long round)
{
	char name[64];
	struct stat st;

	snprintf(name, sizeof(name), "absent-%d-%ld", getpid(), round % 100000);
	stat(name, &st);
	snprintf(name, sizeof(name), "file-%d-%ld", getpid(), round % 64);
	close(open(name, O_CREAT | O_WRONLY, 0600));
	if (round % 3)
		unlink(name);
}

static void churn_buffers(long round)
{
	int fd[2];

	if (pipe(fd))
		err(1, "pipe");
	round_trip(fd, 100);
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, fd))
		err(1, "socketpair");
	round_trip(fd, 1 + round * 37 % 4000);
}

static void churn_memory(long round)
{
	char *map = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (map == MAP_FAILED)
		err(1, "mmap");
	map[0] = 1;
	munmap(map, 8192);
	if (round % 200 == 0) {
		if (fork() == 0)
			_exit(0);
		wait(NULL);
	}
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(2, "usage: churn ROUNDS DIR");
	if (chdir(argv[2]))
		err(1, "%s", argv[2]);
	for (long round = 0, rounds = atol(argv[1]); round < rounds; round++) {
		churn_files(round);
		churn_buffers(round);
		churn_memory(round);
	}
	return 0;
}
