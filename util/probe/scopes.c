// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/probe/scopes.h"

#include "util/base/parse.h"

static bool is_function(int tag)
{
	return tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
}

const char *die__name(Dwarf_Die *die)
{
	return dwarf_diename(die) ?: "";
}

u64 die__number(Dwarf_Die *die, unsigned int attribute, u64 otherwise)
{
	Dwarf_Attribute found;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &value) ? otherwise
										     : value;
}

/* dwarf_decl_file() of elfutils 0.188 refuses file 0, which clang's DWARF 5 uses. */
const char *die__file(Dwarf_Die *die, unsigned int attribute)
{
	Dwarf_Attribute found;
	Dwarf_Files *files;
	Dwarf_Word index;
	Dwarf_Die unit;

	if (dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &index) ||
	    !dwarf_cu_die(found.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
	    dwarf_getsrcfiles(&unit, &files, NULL))
		return "";
	return dwarf_filesrc(files, index, NULL, NULL) ?: "";
}

u64 die__entry(Dwarf_Die *die)
{
	Dwarf_Addr base, start, end;

	return !dwarf_entrypc(die, &start) || dwarf_ranges(die, 0, &base, &start, &end) > 0 ? start
											    : 0;
}

bool path__ends_with(const char *path, const char *wanted)
{
	while (starts_with(wanted, "./"))
		wanted += 2;
	return ends_with(path, wanted) &&
	       (!strcmp(path, wanted) || path[strlen(path) - strlen(wanted) - 1] == '/');
}

static void walk(struct scopes *scopes, Dwarf_Die *parent, int depth, copy_visitor *visit,
		 void *data)
{
	if (depth == MAX_SCOPES)
		return;
	die__for_each_child(child, parent) {
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_namespace) {
			walk(scopes, &child, depth + 1, visit, data);
		} else if (is_function(tag) ? die__entry(&child) : tag == DW_TAG_lexical_block) {
			scopes->at[scopes->nr++] = child;
			if (is_function(tag))
				visit(scopes, data);
			walk(scopes, &child, depth + 1, visit, data);
			scopes->nr--;
		}
	}
}

static void scopes__each_copy_in(Dwarf_Die *unit, copy_visitor *visit, void *data)
{
	struct scopes scopes = { *unit };

	walk(&scopes, unit, 0, visit, data);
}

void scopes__each_copy(const struct binary *binary, copy_visitor *visit, void *data)
{
	Dwarf_Addr bias;

	for (Dwarf_Die *unit = NULL;
	     binary__has_dwarf(binary) &&
	     (unit = dwfl_module_nextcu(binary->debug.module, unit, &bias));)
		scopes__each_copy_in(unit, visit, data);
}

static void descend(struct scopes *scopes, Dwarf_Die *parent, u64 address, bool functions,
		    int depth)
{
	size_t before = scopes->nr;

	if (depth == MAX_SCOPES || before == MAX_SCOPES)
		return;
	die__for_each_child(child, parent) {
		int tag = dwarf_tag(&child);

		if ((tag == DW_TAG_lexical_block || (functions && is_function(tag))) &&
		    dwarf_haspc(&child, address) > 0)
			scopes->at[scopes->nr++] = child;
		else if (tag != DW_TAG_namespace)
			continue;
		descend(scopes, &child, address, functions, depth + 1);
		if (scopes->nr > before)
			return;
	}
}

void scopes__at(struct scopes *scopes, const struct binary *binary, u64 address)
{
	Dwarf_Die *unit = debug_info__unit(&binary->debug, address + binary->debug.bias);

	scopes->nr = 0;
	if (!unit)
		return;
	scopes->unit = *unit;
	descend(scopes, unit, address, true, 0);
}

void scopes__enter_blocks(struct scopes *scopes, u64 address)
{
	if (scopes->nr)
		descend(scopes, &scopes->at[scopes->nr - 1], address, false, 0);
}

Dwarf_Die *scopes__function(struct scopes *scopes)
{
	for (size_t i = scopes->nr; i--;)
		if (is_function(dwarf_tag(&scopes->at[i])))
			return &scopes->at[i];
	return NULL;
}
