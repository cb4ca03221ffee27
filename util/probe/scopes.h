/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Functions, their inlined copies and their blocks in DWARF. */
#pragma once

#include "util/probe/binary.h"

#include <dwarf.h>

#define MAX_SCOPES 64

/* From a function with code of its own, inwards. Empty where there is no DWARF. */
struct scopes {
	Dwarf_Die unit;
	Dwarf_Die at[MAX_SCOPES];
	size_t nr;
};

/* The last of the scopes is a copy of a function, inlined or not. */
typedef void copy_visitor(struct scopes *scopes, void *data);

void scopes__each_copy(const struct binary *binary, copy_visitor *visit, void *data);
/* All that hold the address. */
void scopes__at(struct scopes *scopes, const struct binary *binary, u64 address);
/* Adds the blocks of the last scope that hold the address, but no inlined function. */
void scopes__enter_blocks(struct scopes *scopes, u64 address);
/* The innermost function, or NULL. */
Dwarf_Die *scopes__function(struct scopes *scopes);

/* Declares `child` as each child of a DIE in turn. */
#define die__for_each_child(child, parent)                                                         \
	for (Dwarf_Die child, *more_ = dwarf_child(parent, &(child)) ? NULL : &(child); more_;     \
	     more_ = dwarf_siblingof(&(child), &(child)) ? NULL : more_)

/* These also look in the DIE's abstract origin. */
const char *die__name(Dwarf_Die *die);
u64 die__number(Dwarf_Die *die, unsigned int attribute, u64 otherwise);
/* For DW_AT_decl_file or DW_AT_call_file; "" if unknown. */
const char *die__file(Dwarf_Die *die, unsigned int attribute);
/* 0 if it has no code. */
u64 die__entry(Dwarf_Die *die);
/* Whether `wanted` is the path, or its last components. */
bool path__ends_with(const char *path, const char *wanted);
