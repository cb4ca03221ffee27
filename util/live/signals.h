// SPDX-License-Identifier: GPL-2.0-or-later
/* The signals that end a recording, taken from a descriptor instead of by handlers. */
#pragma once

#include "util/base/error.h"

#include <signal.h>

struct signals {
	int fd;		   /* readable when one has come, or a child has ended */
	bool switch_asked; /* SIGUSR2 has come; for the caller to clear */
	sigset_t before;   /* the mask that a child should get back */
};

/*
 * Blocks SIGINT, SIGTERM, SIGUSR2, SIGCHLD and, unless it is ignored, SIGHUP; also SIGPIPE and
 * SIGXFSZ, so that writes fail instead. They stay blocked for the life of the process.
 */
int signals__init(struct signals *signals, struct error *err);
void signals__exit(struct signals *signals);
/* Takes all that have come. True if one of them asks us to stop. */
bool signals__take(struct signals *signals);
