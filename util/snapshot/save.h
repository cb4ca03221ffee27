// SPDX-License-Identifier: GPL-2.0-or-later
/* Saving the running kernel's dumps. */
#pragma once

#include "util/base/error.h"
#include "util/base/strlist.h"

struct snapshot_outcome {
	struct strlist saved;	/* names */
	struct strlist missing; /* "name: how to get it" */
};

/* Makes the folder, which only its owner may read. It appears whole or not at all, and replaces
 * nothing. */
int snapshot__save(const char *path, struct snapshot_outcome *outcome, struct error *err);
void snapshot_outcome__exit(struct snapshot_outcome *outcome);
