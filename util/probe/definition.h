/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The syntax of a probe's definition, and of a range of source lines. */
#pragma once

#include "util/base/arena.h"
#include "util/base/error.h"

#define MAX_ARG_NAME 32

struct probe_step {
	enum {
		STEP_DOT,
		STEP_ARROW,
		STEP_INDEX
	} kind;
	const char *member;
	s64 index;
};

struct probe_arg {
	const char *name;     /* NULL unless given */
	const char *text;     /* without name and type */
	const char *variable; /* NULL if the text is in the kernel's own syntax */
	const char *type;     /* NULL unless given */
	VEC(struct probe_step) steps;
};

/* Texts that were not given are NULL. */
struct probe_definition {
	const char *group;
	const char *event;
	const char *function; /* a pattern */
	const char *file;
	bool has_line;
	int line;      /* from the function's first, if there is a function */
	int last_line; /* of a range, counted likewise */
	u64 offset;
	bool is_return;
	VEC(struct probe_arg) args;
	struct arena texts;
};

/* Each fills a zeroed definition. Exit it even on failure. */
int probe_definition__parse(struct probe_definition *def, const char *text, struct error *err);
/* "FUNC[@FILE][:FIRST[+COUNT|-LAST]]" or "FILE[:FIRST[+COUNT|-LAST]]" */
int probe_definition__parse_range(struct probe_definition *def, const char *text,
				  struct error *err);
void probe_definition__exit(struct probe_definition *def);

bool probe_definition__is_wildcard(const struct probe_definition *def);
/* $params or $vars */
bool probe_arg__is_set(const struct probe_arg *arg);
/* Whether the kernel takes it for a group or an event. */
bool probe__is_name(const char *text);
