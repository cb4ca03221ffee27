// SPDX-License-Identifier: GPL-2.0-or-later
/* A list of owned strings. A zeroed one is empty. */
#pragma once

#include "util/base/vec.h"

struct strlist {
	char **at;
	size_t nr;
	size_t room;
};

void strlist__exit(struct strlist *list);
void strlist__add(struct strlist *list, const char *text);
void strlist__addf(struct strlist *list, const char *fmt, ...) PRINTF(2, 3);
void strlist__append(struct strlist *list, const struct strlist *more);
/* Adds the non-empty words between any of the separators. */
void strlist__split(struct strlist *list, const char *text, const char *separators);
bool strlist__has(const struct strlist *list, const char *text);
/* The caller frees the result. */
char *strlist__join(const struct strlist *list, const char *separator);
