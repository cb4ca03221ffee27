// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/live/signals.h"

#include <sys/signalfd.h>
#include <unistd.h>

int signals__init(struct signals *signals, struct error *err)
{
	static const int always[] = { SIGINT, SIGTERM, SIGUSR2, SIGCHLD, SIGPIPE, SIGXFSZ };
	struct sigaction hangup;
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(always); i++)
		sigaddset(&set, always[i]);
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&set, SIGHUP);
	/* Were it ignored, the command's exit status would be thrown away. */
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &set, &signals->before);
	signals->fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	return signals->fd < 0 ? error__sys(err, "cannot wait for signals") : 0;
}

void signals__exit(struct signals *signals)
{
	if (signals->fd >= 0)
		close(signals->fd);
	signals->fd = -1;
}

bool signals__take(struct signals *signals)
{
	struct signalfd_siginfo info;
	bool stop = false;

	while (read(signals->fd, &info, sizeof(info)) == sizeof(info)) {
		signals->switch_asked |= info.ssi_signo == SIGUSR2;
		stop |= info.ssi_signo == SIGINT || info.ssi_signo == SIGTERM ||
			info.ssi_signo == SIGHUP;
	}
	return stop;
}
