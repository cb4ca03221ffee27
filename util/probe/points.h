/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The addresses that a definition means. */
#pragma once

#include "util/probe/definition.h"
#include "util/probe/scopes.h"

struct point {
	u64 address;
	const char *function; /* as in the source if that is how it was found; else its symbol */
	bool is_inlined;
	bool is_entry; /* the first instruction of a function that was called */
	struct scopes scopes;
};

struct points {
	struct point *at;
	size_t nr;
	size_t room;
};

void points__exit(struct points *points);
/* Every copy of the functions that the definition names, at their entries. There may be none. */
void points__of_functions(struct points *points, const struct binary *binary,
			  const struct probe_definition *def);
/* The same for the function in which a line of a file stands; with line 0, for all in the file. */
void points__of_file(struct points *points, const struct binary *binary, const char *file,
		     int line);
/* Returns 1 with at least one, 0 if the definition names no function, or -1. */
int points__find(struct points *points, const struct binary *binary,
		 const struct probe_definition *def, struct error *err);

/* A statement, in the file that declares the point's function. */
struct statement {
	int line;
	u64 address;
};

struct statements {
	struct statement *at;
	size_t nr;
	size_t room;
};

void statements__exit(struct statements *statements);
/* Appends those of this copy of a function, and first its entry, which the point must be. */
void point__statements(struct point *point, struct statements *statements);
/* Moves an entry on to where its parameters are as DWARF says, if they are not there yet. */
void point__skip_prologue(struct point *point);
