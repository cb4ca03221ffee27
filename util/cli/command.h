// SPDX-License-Identifier: GPL-2.0-or-later
/* Tables of commands: the top level, and the verbs of a command. */
#pragma once

#include <stdio.h>

struct command {
	const char *name; /* NULL ends a table */
	int (*run)(int argc, char **argv);
	const char *summary;
	const struct command *verbs;
};

const struct command *command__find(const struct command *table, const char *name);
void command__list(const struct command *table, FILE *out);

/*
 * Says that `typed` is not a command of `parent` ("kmperf", "kmperf kmem"),
 * suggests the nearest one, verbs included, and returns EXIT_MISUSE.
 */
int command__unknown(const struct command *table, const char *parent, const char *typed);
