// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/symbol/dwarf.h"

#include <dwarf.h>

#define MAX_NESTING 256

/* The caller has chosen the file, so libdw must not go looking for another. */
static int find_nothing(Dwfl_Module *module UNUSED, void **data UNUSED, const char *name UNUSED,
			Dwarf_Addr base UNUSED, const char *path UNUSED, const char *link UNUSED,
			GElf_Word crc UNUSED, char **found UNUSED)
{
	return -1;
}

static int compare_names(const void *left, const void *right)
{
	const struct debug_function *a = left, *b = right;

	return strcmp(a->name, b->name);
}

static int compare_starts(const void *left, const void *right)
{
	const struct debug_range *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

static void index_functions(struct debug_info *info)
{
	u64 thumb = info->header.e_machine == EM_ARM;
	int count = dwfl_module_getsymtab(info->module);

	for (int i = 0; i < count; i++) {
		GElf_Addr start;
		GElf_Sym sym;
		const char *name =
			dwfl_module_getsym_info(info->module, i, &sym, &start, NULL, NULL, NULL);

		if (name && GELF_ST_TYPE(sym.st_info) == STT_FUNC && sym.st_shndx != SHN_UNDEF)
			vec__push(&info->functions,
				  (struct debug_function){ name, start & ~thumb, sym.st_size });
	}
	vec__sort(&info->functions, compare_names);
}

/* From the units themselves, since clang writes no .debug_aranges. */
static void index_units(struct debug_info *info)
{
	Dwarf_Addr base, start, end;

	for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(info->module, unit, &info->bias));)
		for (ptrdiff_t at = 0; (at = dwarf_ranges(unit, at, &base, &start, &end)) > 0;)
			if (start < end)
				vec__push(&info->ranges,
					  (struct debug_range){ start + info->bias,
								end + info->bias, unit });
	vec__sort(&info->ranges, compare_starts);
}

int debug_info__open(struct debug_info *info, const struct elf_file *file, struct error *err)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = find_nothing,
						  .section_address = dwfl_offline_section_address };

	*info = (struct debug_info){ must_have(dwfl_begin(&callbacks)), .header = file->header };
	info->module = dwfl_report_offline(info->dwfl, "", file->path, -1);
	if (!info->module || dwfl_report_end(info->dwfl, NULL, NULL) ||
	    !dwfl_module_getdwarf(info->module, &info->bias))
		return error__set(err, "cannot read the debug information of '%s': %s", file->path,
				  dwfl_errmsg(-1));
	index_functions(info);
	index_units(info);
	debug_info__find_tree(info);
	return 0;
}

void debug_info__exit(struct debug_info *info)
{
	dwfl_end(info->dwfl);
	vec__exit(&info->functions);
	vec__exit(&info->ranges);
	free(info->own_tree);
	*info = (struct debug_info){ 0 };
}

const struct debug_function *debug_info__functions(const struct debug_info *info, const char *name,
						   size_t *count)
{
	const struct debug_function wanted = { name }, *all = info->functions.at;
	const struct debug_function *first =
		all ? bsearch(&wanted, all, info->functions.nr, sizeof(*all), compare_names) : NULL;

	*count = 0;
	while (first && first > all && !strcmp(first[-1].name, name))
		first--;
	while (first && first + *count < all + info->functions.nr &&
	       !strcmp(first[*count].name, name))
		++*count;
	return first;
}

static int compare_to_range(const void *key, const void *item)
{
	const struct debug_range *range = item;
	u64 address = *(const u64 *)key;

	return (address >= range->end) - (address < range->start);
}

Dwarf_Die *debug_info__unit(const struct debug_info *info, u64 address)
{
	const struct debug_range *range =
		info->ranges.nr ? bsearch(&address, info->ranges.at, info->ranges.nr,
					  sizeof(*range), compare_to_range)
				: NULL;

	return range ? range->unit : NULL;
}

/* The function that holds the address, then each one inlined there, inwards. Returns how many. */
static size_t find_functions(Dwarf_Die *unit, Dwarf_Addr address, Dwarf_Die found[MAX_NESTING])
{
	size_t count = 0;
	Dwarf_Die die;

	for (int done = dwarf_child(unit, &die); !done && count < MAX_NESTING;) {
		int tag = dwarf_tag(&die);
		bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;

		if ((!is_function && tag != DW_TAG_lexical_block) ||
		    dwarf_haspc(&die, address) <= 0) {
			done = dwarf_siblingof(&die, &die);
			continue;
		}
		if (is_function)
			found[count++] = die;
		done = dwarf_child(&die, &die);
	}
	return count;
}

static struct source_place caller_of(Dwarf_Die *unit, Dwarf_Die *inlined)
{
	Dwarf_Attribute attribute;
	Dwarf_Word file, line;
	Dwarf_Files *files;

	if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) ||
	    dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) ||
	    dwarf_getsrcfiles(unit, &files, NULL))
		return (struct source_place){ 0 };
	return (struct source_place){ NULL, dwarf_filesrc(files, file, NULL, NULL), (int)line };
}

void debug_info__places(const struct debug_info *info, u64 address, struct source_places *places)
{
	Dwarf_Die *unit = debug_info__unit(info, address), functions[MAX_NESTING];
	Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address - info->bias) : NULL;
	struct source_place place = { 0 };
	size_t depth;

	if (!line || dwarf_lineno(line, &place.line))
		return;
	place.path = dwarf_linesrc(line, NULL, NULL);
	depth = find_functions(unit, address - info->bias, functions);
	while (place.path) {
		place.function = depth ? dwarf_diename(&functions[--depth]) : NULL;
		place.path = debug_info__short_path(info, unit, place.path);
		vec__push(places, place);
		place = depth ? caller_of(unit, &functions[depth]) : (struct source_place){ 0 };
	}
}
