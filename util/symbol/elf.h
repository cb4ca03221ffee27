// SPDX-License-Identifier: GPL-2.0-or-later
/* An ELF file of any machine, and its functions. */
#pragma once

#include "util/base/error.h"
#include "util/symbol/build-id.h"
#include "util/symbol/symtab.h"

#include <gelf.h>

/* A zeroed one is closed. */
struct elf_file {
	char *path;
	Elf *elf;
	int fd;
	GElf_Ehdr header;
	struct build_id build_id;
};

/* Opens only a regular file, which may be compressed (a .ko.xz, say). Exit it even on failure. */
int elf_file__open(struct elf_file *file, const char *path, struct error *err);
void elf_file__exit(struct elf_file *file);
bool elf_file__has_section(const struct elf_file *file, const char *name);
/* NULL unless the file holds its contents. */
Elf_Scn *elf_file__section(const struct elf_file *file, const char *name, GElf_Shdr *header);

/*
 * Adds the symbols of .symtab, or else of .dynsym, without finishing the table.
 * A module has no addresses of its own: `section_bases` gives one for each
 * section by index, with 0 to leave it out. NULL for any other file.
 */
void elf_file__add_symbols(const struct elf_file *file, struct symtab *tab, const char *module,
			   const u64 *section_bases);

/*
 * Where the kernel puts a module's code, given the address of its first section:
 * its `init` sections or its others. Fills in `section_bases`, which has
 * elf_file__nr_sections() entries. Sections whose place is not certain stay 0.
 */
void elf_file__lay_out_module(const struct elf_file *file, u64 base, bool init, u64 *section_bases);
size_t elf_file__nr_sections(const struct elf_file *file);
