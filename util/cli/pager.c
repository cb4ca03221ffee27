// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/cli/pager.h"

#include "util/base/alloc.h"

#include <signal.h>
#include <string.h>

static const char *pager_command(void)
{
	static const char *const variables[] = { "KMPERF_PAGER", "PERF_PAGER", "PAGER" };

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
		const char *command = getenv(variables[i]);

		if (command)
			return command;
	}
	return "$(command -v less || echo cat)";
}

FILE *pager__open(void)
{
	const char *command = pager_command();
	FILE *pager;

	if (!isatty(STDOUT_FILENO) || !*command || !strcmp(command, "cat"))
		return stdout;
	/* Leave at once if it fits a screen, pass colour, fold no table, keep the screen. */
	setenv("LESS", "FRSX", 0);
	fflush(stdout);
	/* NOLINTNEXTLINE(cert-env33-c): $PAGER is by custom a shell command. */
	pager = popen(command, "we");
	return pager ? pager : stdout;
}

void pager__close(FILE *out)
{
	if (out == stdout)
		return;
	/* Ctrl-C is now the pager's; dying first would leave it fighting the shell for the
	 * terminal. */
	signal(SIGINT, SIG_IGN);
	pclose(out);
}
