// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/probe/source.h"

#include "util/base/lines.h"
#include "util/probe/resolve.h"

#include <sys/stat.h>

void source_listing__exit(struct source_listing *listing)
{
	vec__for_each(line, &listing->lines)
		free(line->text);
	vec__exit(&listing->lines);
	free(listing->function);
	free(listing->path);
}

static char *if_file(char *path)
{
	struct stat st;

	if (!stat(path, &st) && S_ISREG(st.st_mode))
		return path;
	free(path);
	return NULL;
}

/* Under a folder, by the longest end of its path that is there. */
static char *find_source(Dwarf_Die *unit, const char *path, const char *folder)
{
	Dwarf_Attribute attribute;
	const char *built_in = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
	char *found = NULL;

	if (!folder)
		return (*path != '/' && built_in ? if_file(xasprintf("%s/%s", built_in, path))
						 : NULL)
			       ?: if_file(xstrdup(path));
	for (; path && !found; path = strchr(path, '/')) {
		path += *path == '/';
		found = if_file(xasprintf("%s/%s", folder, path));
	}
	return found;
}

static int compare_lines(const void *left, const void *right)
{
	const struct statement *a = left, *b = right;

	return COMPARE(a->line, b->line);
}

/* `origin` is the line that counts as 0. The statements are sorted. */
static int read_lines(struct source_listing *listing, const struct probe_definition *def,
		      int origin, const struct statements *statements, struct error *err)
{
	AUTO(lines__exit) struct lines lines = { 0 };
	size_t next = 0;
	char *text;
	int got;

	if (lines__open(&lines, listing->path, err))
		return -1;
	while ((got = lines__next(&lines, &text, err)) > 0) {
		s64 line = (s64)lines.number, number = line - origin;

		while (next < statements->nr && statements->at[next].line < line)
			next++;
		if (number >= def->line && number <= def->last_line)
			vec__push(
				&listing->lines,
				(struct source_line){ xstrdup(text), (int)number,
						      next < statements->nr &&
							      statements->at[next].line == line });
		/* DWARF does not say where a function ends. */
		if (number >= def->last_line || (def->function && *text == '}' &&
						 line >= statements->at[statements->nr - 1].line))
			break;
	}
	if (!got && !listing->lines.nr)
		return error__set(err, "'%s' has only %llu lines", listing->path, lines.number);
	return got < 0		   ? -1
	       : listing->lines.nr ? 0
				   : error__set(err, "%s ends before that line", def->function);
}

int source_listing__read(struct source_listing *listing, struct binaries *all,
			 const struct probe_target *target, const char *range, const char *folder,
			 struct error *err)
{
	AUTO(probe_definition__exit) struct probe_definition def = { 0 };
	AUTO(statements__exit) struct statements statements = { 0 };
	AUTO(points__exit) struct points points = { 0 };
	struct binary *binary;
	Dwarf_Die *first;
	const char *path;
	u64 origin;

	if (probe_definition__parse_range(&def, range, err) ||
	    !(binary = binaries__for_definition(all, target, &def, err)) ||
	    binary__need_dwarf(binary, "source lines", err))
		return -1;
	if (def.function)
		points__of_functions(&points, binary, &def);
	else
		points__of_file(&points, binary, def.file, 0);
	first = points.nr ? scopes__function(&points.at->scopes) : NULL;
	if (!first)
		return error__set(err, "'%s': the debug information of %s has no such %s", range,
				  binary->name, def.function ? "function" : "file");
	path = die__file(first, DW_AT_decl_file);
	origin = def.function ? die__number(first, DW_AT_decl_line, 0) : 0;
	vec__for_each(point, &points) {
		Dwarf_Die *copy = scopes__function(&point->scopes);

		if (copy && !strcmp(die__file(copy, DW_AT_decl_file), path) &&
		    (!def.function || die__number(copy, DW_AT_decl_line, 0) == origin))
			point__statements(point, &statements);
	}
	vec__sort(&statements, compare_lines);
	listing->function = def.function ? xstrdup(points.at->function) : NULL;
	listing->path = find_source(&points.at->scopes.unit, path, folder);
	if (!listing->path)
		return error__set(err, "cannot find '%s'%s%s; give its tree to -s", path,
				  folder ? " under " : "", folder ?: "");
	return read_lines(listing, &def, (int)origin, &statements, err);
}
