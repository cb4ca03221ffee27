/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What there is to probe, and where installed probes stand in the source. */
#pragma once

#include "util/probe/binary.h"

/* Sorted, without repeats. */
int probe__functions(struct binary *binary, const char *filter, struct strlist *names,
		     struct error *err);

struct variable_sets {
	VEC(struct variable_set {
		char *where; /* "func+4" */
		struct strlist types;
		struct strlist names;
	}) points;
};

void variable_sets__exit(struct variable_sets *sets);
/* Those that can be read at each place of a definition. */
int probe__variables(struct binaries *all, const struct probe_target *target, const char *point,
		     struct variable_sets *sets, struct error *err);

/*
 * Sets the `point` of an installed event: "func:3@file.c", or as much as is known. `given` names
 * files of the kernel or of a module to use.  Also sets its `object`.
 */
void probe_event__describe(struct probe_event *event, struct binaries *all,
			   const struct probe_target *given);
