// SPDX-License-Identifier: GPL-2.0-or-later
/* One reading of /proc/kallsyms and /proc/modules, and what it says of the kernel's code. */
#pragma once

#include "util/base/buffer.h"
#include "util/base/strlist.h"

struct loaded_module {
	char *name;
	u64 start; /* of its code; 0 if hidden */
	u64 size;  /* with its data, which may lie elsewhere */
	struct buffer symbols;
};

struct kernel_text {
	struct buffer core;    /* lines of code symbols, and of those that end a run of them */
	const char *reference; /* the symbol at `start` */
	u64 start;
	u64 end; /* 0: addresses are hidden */
	VEC(struct loaded_module) modules;
};

/* What cannot be read is left empty. */
void kernel_text__read(struct kernel_text *text, bool with_core);
void kernel_text__exit(struct kernel_text *text);
/* NULL if it was not loaded. */
struct loaded_module *kernel_text__module(const struct kernel_text *text, const char *name);

/*
 * Appends the lines of a NOTE_MODULE_LOAD that follow the name. It reads /sys/module,
 * and the caller must make sure that this was still the same load.
 */
void loaded_module__describe(const struct loaded_module *module, struct buffer *out);
