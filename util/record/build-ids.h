// SPDX-License-Identifier: GPL-2.0-or-later
/* The build ids of whatever a recording's map records name. A zeroed set is empty. */
#pragma once

#include "util/base/intern.h"
#include "util/data/write-feature.h"

struct mapped_files {
	struct interner files; /* each an inode number and a path */
	size_t identified;
};

void mapped_files__exit(struct mapped_files *mapped);
/* Notes the files of the MMAP2 records among these. */
void mapped_files__note(struct mapped_files *mapped, const struct buffer *records);
/* Adds the ids of those noted since the last call, unless replaced since they were mapped. */
void mapped_files__add_build_ids(struct mapped_files *mapped, struct feature_set *features);
