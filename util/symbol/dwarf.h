// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The debug information of one ELF file. Addresses are this reader's own, since a module
 * has none: they come from debug_info__functions(), and mean nothing to a kernel.
 */
#pragma once

#include "util/symbol/elf.h"

#include <elfutils/libdwfl.h>

#define DEBUG_INFO_SECTION ".debug_info"

struct debug_function {
	const char *name;
	u64 start;
	u64 size;
};

struct debug_range {
	u64 start;
	u64 end;
	Dwarf_Die *unit;
};

/* A zeroed one is closed. Every text that it gives lives as long as it does. */
struct debug_info {
	Dwfl *dwfl;
	Dwfl_Module *module;
	Dwarf_Addr bias; /* from an address in a DIE to ours */
	GElf_Ehdr header;
	VEC(struct debug_function) functions; /* by name */
	VEC(struct debug_range) ranges;	      /* by address */
	char *own_tree; /* the folder above every source that lies outside the kernel's tree */
};

/* One level of an address: a line, and the function in whose text that line stands. */
struct source_place {
	const char *function; /* NULL if unknown */
	const char *path;     /* see debug_info__short_path() */
	int line;
};

struct source_places {
	struct source_place *at;
	size_t nr;
	size_t room;
};

/* The file may be closed afterwards. Exit it even on failure. */
int debug_info__open(struct debug_info *info, const struct elf_file *file, struct error *err);
void debug_info__exit(struct debug_info *info);

/* The functions of this name in the symbol table; static ones may share it. */
const struct debug_function *debug_info__functions(const struct debug_info *info, const char *name,
						   size_t *count);
/* The compilation unit whose code holds the address, or NULL. */
Dwarf_Die *debug_info__unit(const struct debug_info *info, u64 address);
/* Adds the address's line, then the line of each call that was inlined around it, outwards. */
void debug_info__places(const struct debug_info *info, u64 address, struct source_places *places);

/* The end of a unit's path that is the same in every build: from the top of its source tree. */
const char *debug_info__short_path(const struct debug_info *info, Dwarf_Die *unit,
				   const char *path);
/* Fills in `own_tree`, for debug_info__open(). */
void debug_info__find_tree(struct debug_info *info);
