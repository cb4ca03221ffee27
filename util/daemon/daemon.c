// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/daemon/daemon.h"

#include "util/base/clock.h"
#include "util/daemon/launch.h"
#include "util/daemon/log.h"
#include "util/daemon/trust.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/signalfd.h>

#define LOOK_MS 200
#define PING_MS 5
#define TRIM_INTERVAL NSEC_PER_SEC

static int take_signals(struct daemon *daemon, struct error *err)
{
	static const int taken[] = { SIGTERM, SIGINT, SIGHUP,  SIGCHLD,
				     SIGPIPE, SIGIO,  SIGXFSZ, SIGUSR2 };
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(taken); i++)
		sigaddset(&set, taken[i]);
	sigprocmask(SIG_BLOCK, &set, NULL);
	/* Inherited as ignored, these would reap the recorders, or leave them behind. */
	signal(SIGCHLD, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
	daemon->signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	return daemon->signals < 0 ? error__sys(err, "cannot take signals") : 0;
}

static int log_to_base(const struct daemon *daemon, struct error *err)
{
	AUTO_CLOSE int log = trust__open("output", O_WRONLY | O_APPEND, err);
	AUTO_CLOSE int null = open("/dev/null", O_RDONLY | O_CLOEXEC);

	if (log < 0)
		return error__prefix(err, "the base '%.800s'", daemon->base.path);
	dup2(null, STDIN_FILENO);
	dup2(log, STDOUT_FILENO);
	dup2(log, STDERR_FILENO);
	return 0;
}

int daemon__init(struct daemon *daemon, const char *path, const char *base, bool detached,
		 struct error *err)
{
	AUTO(daemon_config__exit) struct daemon_config config = { 0 };

	*daemon = (struct daemon){ realpath("/proc/self/exe", NULL), .base = BASE_INIT,
				   .signals = -1, .started = clock__nsec(CLOCK_MONOTONIC) };
	if (!daemon->program)
		return error__sys(err, "cannot find this program at /proc/self/exe");
	config_files__init(&daemon->files, path);
	if (take_signals(daemon, err) || daemon_config__read(&config, &daemon->files.in_use, err))
		return -1;
	if (!base)
		base = daemon->configured_base = daemon_config__base(&daemon->files.in_use, err);
	if (!base || jobs__configure(&daemon->jobs, &config, daemon->program, err) ||
	    base__claim(&daemon->base, base, err) || launch__end_orphans(err) ||
	    (detached && log_to_base(daemon, err)))
		return -1;
	daemon__log("daemon started (pid %d)", getpid());
	jobs__step(&daemon->jobs, daemon->program, clock__nsec(CLOCK_MONOTONIC));
	return 0;
}

static int reconfigure(struct daemon *daemon, struct error *err)
{
	AUTO(daemon_config__exit) struct daemon_config config = { 0 };

	if (daemon_config__read(&config, &daemon->files.in_use, err))
		return -1;
	if (daemon->configured_base && !config.base)
		return error__set(err, "it no longer sets the base under [daemon]");
	if (daemon->configured_base && strcmp(config.base, daemon->configured_base) != 0)
		return error__set(err,
				  "%s: the base cannot change while the daemon runs; stop it with "
				  "--base '%s'",
				  config.base_place, daemon->base.path);
	return jobs__configure(&daemon->jobs, &config, daemon->program, err);
}

static void reload(struct daemon *daemon)
{
	if (daemon->stopping)
		return;
	if (reconfigure(daemon, &daemon->mistake)) {
		daemon__log("configuration refused: %s", daemon->mistake.text);
		return;
	}
	*daemon->mistake.text = '\0';
	daemon__log("configuration read");
}

void daemon__stop(struct daemon *daemon)
{
	daemon->stopping = true;
	jobs__stop(&daemon->jobs);
}

static void wait_for_news(struct daemon *daemon)
{
	struct pollfd fds[2 + MOST_CLIENTS] = { { daemon->signals, POLLIN },
						{ daemon->base.socket, POLLIN } };
	struct signalfd_siginfo info;

	poll(fds, 2 + clients__poll_on(&daemon->clients, fds + 2),
	     clients__await_ping(&daemon->clients) ? PING_MS : LOOK_MS);
	while (read(daemon->signals, &info, sizeof(info)) > 0) {
		if (info.ssi_signo == SIGTERM || info.ssi_signo == SIGINT)
			daemon__stop(daemon);
		else if (info.ssi_signo == SIGHUP)
			reload(daemon);
	}
}

void daemon__run(struct daemon *daemon)
{
	u64 looked = 0, trimmed = 0;

	while (!daemon->stopping || daemon->jobs.nr) {
		u64 now;

		wait_for_news(daemon);
		now = clock__nsec(CLOCK_MONOTONIC);
		if (now - looked >= LOOK_MS * NSEC_PER_MSEC) {
			looked = now;
			if (config_files__was_saved(&daemon->files))
				reload(daemon);
		}
		if (now - trimmed >= TRIM_INTERVAL) {
			trimmed = now;
			jobs__trim(&daemon->jobs);
		}
		jobs__step(&daemon->jobs, daemon->program, clock__nsec(CLOCK_MONOTONIC));
		clients__serve(daemon, clock__nsec(CLOCK_MONOTONIC));
	}
	daemon__log("daemon exited");
}

void daemon__exit(struct daemon *daemon)
{
	jobs__exit(&daemon->jobs);
	base__exit(&daemon->base);
	clients__exit(&daemon->clients);
	config_files__exit(&daemon->files);
	auto_close(&daemon->signals);
	free(daemon->configured_base);
	free(daemon->program);
}
