// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/probe/inspect.h"

#include "util/probe/changes.h"
#include "util/probe/place.h"
#include "util/probe/resolve.h"
#include "util/probe/value.h"

static int compare_texts(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

int probe__functions(struct binary *binary, const char *filter, struct strlist *names,
		     struct error *err)
{
	AUTO(interner__exit) struct interner seen = { 0 };

	if (binary__need_symbols(binary, err))
		return -1;
	vec__for_each(symbol, &binary->symbols->symbols)
		if (symbol->is_code && binary__owns(binary, symbol) &&
		    probe_filter__matches(filter, symbol->name, NULL) &&
		    interner__add(&seen, symbol->name, strlen(symbol->name)) > names->nr)
			strlist__add(names, symbol->name);
	vec__sort(names, compare_texts);
	return 0;
}

void variable_sets__exit(struct variable_sets *sets)
{
	vec__for_each(set, &sets->points) {
		free(set->where);
		strlist__exit(&set->types);
		strlist__exit(&set->names);
	}
	vec__exit(&sets->points);
}

static int add_variables(struct variable_set *set, struct binary *binary, struct point *point,
			 struct error *err)
{
	AUTO(strlist__exit) struct strlist names = { 0 };
	const struct symbol *host = binary__function_at(binary, point->address);

	set->where = host ? xasprintf("%s+%llu", host->name, point->address - host->start)
			  : xstrdup(point->function);
	if (variables__names(binary, point, true, &names, err))
		return -1;
	vec__sort(&names, compare_texts);
	vec__for_each(name, &names) {
		AUTO(value__exit) struct value value = { 0 };
		struct error ignored;

		if (variables__locate(binary, point, *name, &value, &ignored))
			continue;
		vec__push(&set->types, value.type.reader->name(&value.type));
		strlist__add(&set->names, *name);
	}
	return 0;
}

int probe__variables(struct binaries *all, const struct probe_target *target, const char *point,
		     struct variable_sets *sets, struct error *err)
{
	AUTO(probe_definition__exit) struct probe_definition def = { 0 };
	AUTO(points__exit) struct points points = { 0 };
	struct binary *binary;

	if (probe_definition__parse(&def, point, err))
		return -1;
	if (def.args.nr || def.is_return)
		return error__set(err, "'%s': --vars takes a place, without arguments or %%return",
				  point);
	binary = binaries__for_definition(all, target, &def, err);
	if (!binary || probe__find_points(&points, binary, &def, err))
		return error__prefix(err, "'%s'", point);
	vec__for_each(found, &points) {
		point__skip_prologue(found);
		if (add_variables(vec__add(&sets->points), binary, found, err))
			return error__prefix(err, "'%s'", point);
	}
	return 0;
}

/* Of the last statement that starts at or before the address, from the function's first line. */
static int relative_line(struct point *entry, u64 address)
{
	AUTO(statements__exit) struct statements statements = { 0 };
	struct statement best = { 0 };

	if (address == entry->address)
		return 0;
	point__statements(entry, &statements);
	vec__for_each(statement, &statements)
		if (statement->address <= address && statement->address >= best.address)
			best = *statement;
	return best.line - statements.at->line;
}

static char *describe_address(const struct binary *binary, u64 address, const char *suffix)
{
	const struct symbol *symbol = binary__function_at(binary, address);
	struct point entry = { 0 };
	Dwarf_Die *function;

	scopes__at(&entry.scopes, binary, address);
	/* An entry is its function's, even if inlined code comes first. */
	if (entry.scopes.nr && die__entry(&entry.scopes.at[0]) == address)
		entry.scopes.nr = 1;
	function = scopes__function(&entry.scopes);
	if (function) {
		const char *file = debug_info__short_path(&binary->debug, &entry.scopes.unit,
							  die__file(function, DW_AT_decl_file));
		int line;

		entry.address = die__entry(function);
		line = relative_line(&entry, address);
		if (address == entry.address)
			return xasprintf("%s%s@%s", die__name(function), suffix, file);
		if (line > 0)
			return xasprintf("%s:%d@%s", die__name(function), line, file);
	}
	if (!symbol)
		return NULL;
	return symbol->start == address
		       ? xasprintf("%s%s", symbol->name, suffix)
		       : xasprintf("%s+%llu", symbol->name, address - symbol->start);
}

void probe_event__describe(struct probe_event *event, struct binaries *all,
			   const struct probe_target *given)
{
	const char *colon = strrchr(event->place, ':'), *within = colon ? colon + 1 : event->place;
	const char *suffix = probe_kind__is_return(event->kind) ? "%return" : "";
	struct probe_target target = { given->vmlinux };
	struct binary *binary;
	struct error ignored;
	u64 address;

	event->object = colon ? xstrndup(event->place, (size_t)(colon - event->place)) : NULL;
	if (event->kind >= PROBE_UPROBE)
		target.program = event->object;
	else
		target.module = event->object;
	binary = target.module && given->module ? binaries__get(all, given, &ignored) : NULL;
	if (!binary || strcmp(binary->name, target.module) != 0)
		binary = binaries__get(all, &target, &ignored);
	if (binary && place__address(binary, within, &address))
		event->point = describe_address(binary, address, suffix);
	event->point = event->point ?: xasprintf("%s%s", within, suffix);
}
