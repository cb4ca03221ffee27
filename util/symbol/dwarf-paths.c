// SPDX-License-Identifier: GPL-2.0-or-later
/* Taking the builder's own folders off the paths of source files. */
#include "util/symbol/dwarf.h"

#include "util/base/parse.h"

#include <dwarf.h>

#define KERNEL_HEADERS "/include/linux/"

/* What follows the first `len` bytes of the folder in the path; NULL if it is not below that. */
static const char *below(const char *path, const char *folder, size_t len)
{
	return len && !strncmp(path, folder, len) && path[len] == '/' ? path + len + 1 : NULL;
}

/* A build may lie apart from its sources, whose top shows in where the unit's headers were. */
static const char *in_kernel_tree(Dwarf_Die *unit, const char *path)
{
	Dwarf_Files *files;
	size_t count;

	if (dwarf_getsrcfiles(unit, &files, &count))
		return NULL;
	for (size_t i = 0; i < count; i++) {
		const char *header = dwarf_filesrc(files, i, NULL, NULL);
		const char *top = header ? strstr(header, KERNEL_HEADERS) : NULL;
		const char *rest = top ? below(path, header, (size_t)(top - header)) : NULL;

		if (rest)
			return rest;
	}
	return NULL;
}

static const char *in_known_tree(Dwarf_Die *unit, const char *path)
{
	Dwarf_Attribute attribute;
	const char *build = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute)) ?: "";

	return in_kernel_tree(unit, path) ?: below(path, build, strlen(build));
}

void debug_info__find_tree(struct debug_info *info)
{
	Dwarf_Addr bias;

	if (info->header.e_type != ET_REL)
		return;
	for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(info->module, unit, &bias));) {
		const char *path = dwarf_diename(unit);

		if (!path || *path != '/' || in_known_tree(unit, path))
			continue;
		if (!info->own_tree)
			info->own_tree = xstrdup(path);
		while (*info->own_tree && !below(path, info->own_tree, strlen(info->own_tree)))
			*strrchr(info->own_tree, '/') = '\0';
	}
}

const char *debug_info__short_path(const struct debug_info *info, Dwarf_Die *unit, const char *path)
{
	const char *rest = in_known_tree(unit, path);

	if (!rest && info->own_tree)
		rest = below(path, info->own_tree, strlen(info->own_tree));
	if (!rest)
		rest = path;
	while (starts_with(rest, "./") || starts_with(rest, "../"))
		rest = strchr(rest, '/') + 1;
	return rest;
}
