// SPDX-License-Identifier: GPL-2.0-or-later
/* perf kmem's options, in which -s and -l bind to the flags before them. */
#pragma once

#include "util/cli/allocator-options.h"
#include "util/cli/cli.h"
#include "util/views/stat.h"

#define NOT_BOUND NONE_NAMED

/* One -s or -l, and where it stood. */
struct stat_choice {
	int table; /* or NOT_BOUND */
	int allocator;
	const char *sort; /* NULL for -l */
	u64 lines;
};

struct stat_arguments {
	struct stat_options options;
	u64 allocators; /* a BIT() for each that was named */
	bool raw_ip;
	int last_table;
	struct allocator_choice allocator;
	VEC(struct stat_choice) choices;
};

/* A child parser, whose input is a zeroed struct stat_arguments. */
extern const struct argp stat_argp;

void stat_arguments__exit(struct stat_arguments *arguments);
