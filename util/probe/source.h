/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The source of a function or a file, with the lines that can be probed. */
#pragma once

#include "util/probe/binary.h"

struct source_line {
	char *text;
	int number; /* as a definition gives it */
	bool can_probe;
};

/* A zeroed one is empty. */
struct source_listing {
	char *function; /* NULL for a file */
	char *path;
	VEC(struct source_line) lines;
};

void source_listing__exit(struct source_listing *listing);
/* `folder`, which may be NULL, is where the sources are now. */
int source_listing__read(struct source_listing *listing, struct binaries *all,
			 const struct probe_target *target, const char *range, const char *folder,
			 struct error *err);
