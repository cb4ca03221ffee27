/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The daemon: one thread that follows the configuration, its recorders and its clients. */
#pragma once

#include "util/daemon/base.h"
#include "util/daemon/clients.h"
#include "util/daemon/config-files.h"
#include "util/daemon/job.h"

struct daemon {
	char *program; /* this one, which is also the recorder */
	struct config_files files;
	char *configured_base; /* NULL if the command line gave it */
	struct base base;
	struct jobs jobs;
	struct clients clients;
	int signals;
	u64 started;
	bool stopping;
	struct error mistake; /* in the configuration as last saved; empty if none */
};

/*
 * Reads the configuration at `path` and claims the base; either may be NULL. If `detached`,
 * standard output and error go to the base's `output` from then on. Call daemon__exit() even on
 * failure.
 */
int daemon__init(struct daemon *daemon, const char *path, const char *base, bool detached,
		 struct error *err);
/* Returns when it was told to stop and every recorder has ended. */
void daemon__run(struct daemon *daemon);
void daemon__stop(struct daemon *daemon);
void daemon__exit(struct daemon *daemon);
