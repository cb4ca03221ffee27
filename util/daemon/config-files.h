/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The configuration's files, and whether they were saved. */
#pragma once

#include "util/base/buffer.h"
#include "util/base/strlist.h"

struct config_files {
	struct strlist paths;	/* absolute */
	struct strlist in_use;	/* those that were named, or have been seen */
	struct buffer taken;	/* their state when they were last read */
	struct buffer previous; /* and at the last look */
};

/* Watches the file, or with NULL the usual ones. */
void config_files__init(struct config_files *files, const char *path);
void config_files__exit(struct config_files *files);
/* True once for each change, when the files are as at the call before and nobody is writing them.
 */
bool config_files__was_saved(struct config_files *files);
