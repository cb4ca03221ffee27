/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Running the recorder of a session. */
#pragma once

#include "util/daemon/config.h"

/* Has the recorder read the session's options, without recording. */
int launch__check(const char *program, const struct job_config *config, struct error *err);
/*
 * Starts it in the folder, as the leader of a process group. It gets SIGTERM when this process
 * ends, and holds a lock on the folder's `output` for as long as it lives. Returns its id.
 */
pid_t launch__recorder(const char *program, const struct job_config *config, const char *folder,
		       struct error *err);
/* Ends the recorders that a killed daemon left in the current directory, and waits for them. */
int launch__end_orphans(struct error *err);
