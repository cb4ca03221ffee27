// SPDX-License-Identifier: GPL-2.0-or-later
/* The stubs through which a program calls its libraries, which have no symbols of their own. */
#pragma once

#include "util/symbol/elf.h"

/* Adds each stub of an x86-64 file as NAME@plt, without finishing the table. */
void elf_file__add_plt(const struct elf_file *file, struct symtab *tab);
