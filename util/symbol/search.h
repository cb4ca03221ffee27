// SPDX-License-Identifier: GPL-2.0-or-later
/* Finding the symbols of the kernel that made a recording. */
#pragma once

#include "util/base/error.h"
#include "util/base/strlist.h"
#include "util/symbol/build-id.h"
#include "util/symbol/symtab.h"

/* What the user said. */
struct symbol_options {
	const char *kallsyms;
};

enum symbol_origin {
	SYMBOLS_NONE,
	SYMBOLS_NAMED, /* by the user, who vouches for them */
	SYMBOLS_RUNNING,
};

struct kernel_symbols {
	struct symtab table;
	enum symbol_origin origin;
	char *where; /* the file; with no origin, why there is none and what to supply */
};

/* Loads what the user named, if anything. A bad file is an error. */
int kernel_symbols__load_named(struct kernel_symbols *symbols, const struct symbol_options *options,
			       struct error *err);
/* Looks for a source whose build id matches, unless there are symbols already. */
void kernel_symbols__search(struct kernel_symbols *symbols, const struct build_id *id);
void kernel_symbols__exit(struct kernel_symbols *symbols);
