// SPDX-License-Identifier: GPL-2.0-or-later
/* The variables that a point can see. */
#include "util/probe/btf.h"

static bool is_variable(Dwarf_Die *die, bool locals)
{
	return dwarf_tag(die) == DW_TAG_formal_parameter ||
	       (locals && dwarf_tag(die) == DW_TAG_variable);
}

/* The place of the innermost function among the scopes, which must hold one. */
static size_t first_scope(struct point *point)
{
	return (size_t)(scopes__function(&point->scopes) - point->scopes.at);
}

static Dwarf_Die *origin_of(Dwarf_Die *die, Dwarf_Die *origin)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &attribute), origin) ?: die;
}

static void add_names(struct strlist *names, Dwarf_Die *scope, bool locals)
{
	die__for_each_child(die, scope)
		if (is_variable(&die, locals) && *die__name(&die) &&
		    !strlist__has(names, die__name(&die)))
			strlist__add(names, die__name(&die));
}

int variables__names(struct binary *binary, struct point *point, bool locals, struct strlist *names,
		     struct error *err)
{
	Dwarf_Die origin;

	if (!scopes__function(&point->scopes))
		return btf_parameters__names(binary, point, names, err);
	/* The origin has the order of the source, which a copy may reverse. */
	for (size_t i = first_scope(point); i < point->scopes.nr; i++) {
		add_names(names, origin_of(&point->scopes.at[i], &origin), locals);
		add_names(names, &point->scopes.at[i], locals);
	}
	return 0;
}

static bool find_as(Dwarf_Die *scope, const char *name, bool declaration, Dwarf_Die *found)
{
	die__for_each_child(die, scope) {
		if (is_variable(&die, true) &&
		    !!dwarf_hasattr(&die, DW_AT_declaration) == declaration &&
		    !strcmp(die__name(&die), name)) {
			*found = die;
			return true;
		}
	}
	return false;
}

static bool find_in(Dwarf_Die *scope, const char *name, Dwarf_Die *found)
{
	return find_as(scope, name, false, found);
}

static bool find_in_unit(struct point *point, const char *name, Dwarf_Die *found)
{
	Dwarf_Die origin;

	for (size_t i = point->scopes.nr, first = first_scope(point); i-- > first;)
		if (find_in(&point->scopes.at[i], name, found) ||
		    find_in(origin_of(&point->scopes.at[i], &origin), name, found))
			return true;
	return find_in(&point->scopes.unit, name, found);
}

static bool find_global(const struct binary *binary, const char *name, Dwarf_Die *found)
{
	Dwarf_Addr bias;

	if (!symtab__find_name(binary->symbols, NULL, name))
		return false;
	for (Dwarf_Die *unit = NULL;
	     (unit = dwfl_module_nextcu(binary->debug.module, unit, &bias));)
		if (find_in(unit, name, found) && dwarf_hasattr_integrate(found, DW_AT_external))
			return true;
	return false;
}

/* Such as jiffies, which the linker defines. */
static int locate_declared(const struct binary *binary, struct point *point, const char *name,
			   struct value *value, struct error *err)
{
	const struct symbol *symbol = symtab__find_name(binary->symbols, NULL, name);
	Dwarf_Die variable;

	if (!find_as(&point->scopes.unit, name, true, &variable))
		return error__set(err, "there is no such variable; --vars lists them");
	if (!symbol)
		return error__set(err, "it is defined in another file%s",
				  binary->kind == BINARY_MODULE ? "; put @ before its name" : "");
	value->type = type__of_die(&variable);
	value->where = VALUE_STATIC;
	value->address = symbol->start;
	return 0;
}

int variables__locate(struct binary *binary, struct point *point, const char *name,
		      struct value *value, struct error *err)
{
	Dwarf_Die variable;

	if (!scopes__function(&point->scopes))
		return btf_parameters__locate(binary, point, name, value, err);
	if (!find_in_unit(point, name, &variable) && !find_global(binary, name, &variable))
		return locate_declared(binary, point, name, value, err);
	value->type = type__of_die(&variable);
	return location__evaluate(binary, point, &variable, value, err);
}
