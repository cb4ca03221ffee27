/* SPDX-License-Identifier: GPL-2.0-or-later */
/* perf's configuration files: where they are, and the settings in them. */
#pragma once

#include "util/base/lines.h"
#include "util/base/strlist.h"

/* inih cuts a section's name that is longer than this by two or more. */
#define LONGEST_SECTION 48

struct setting {
	const char *section;
	const char *name;
	const char *value;   /* as perf reads it, without double quotes and escapes */
	const char *written; /* with them; neither has the comment or a line break */
	const char *path;
	u64 line;
};

typedef int (*setting_fn)(void *arg, const struct setting *setting, struct error *err);

/* The file in $PERF_CONFIG, or /etc/perfconfig and then ~/.perfconfig. They need not exist. */
void perfconfig__paths(struct strlist *paths);
/*
 * Hands over each setting, and puts the file and line before the first error. A line that is no
 * setting is an error only if `strict`.
 */
int perfconfig__read(const char *path, bool strict, setting_fn take, void *arg, struct error *err);
