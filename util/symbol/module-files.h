// SPDX-License-Identifier: GPL-2.0-or-later
/* The files of modules that the user named. */
#pragma once

#include "util/base/error.h"
#include "util/symbol/build-id.h"

#define MAX_MODULE_FILES 128
#define MODULE_NAME_SIZE 64

struct module_file {
	const char *path;
	char name[MODULE_NAME_SIZE]; /* as the kernel calls it */
	struct build_id build_id;
};

/* A zeroed one is empty. It owns nothing, so it may be copied. */
struct module_files {
	struct module_file at[MAX_MODULE_FILES];
	size_t nr;
	bool first_wins; /* of several that fit; otherwise the last does */
};

/* Fails unless the file is a module. The path must outlive the list. */
int module_files__add(struct module_files *files, const char *path, struct error *err);
/* The file of this module that the build id, which may be unknown, allows; or NULL. */
const struct module_file *module_files__find(const struct module_files *files, const char *name,
					     const struct build_id *id);
/* Fails, with the reason, if files of this module were named but each is of another build. */
int module_files__check(const struct module_files *files, const char *name,
			const struct build_id *id, struct error *err);
