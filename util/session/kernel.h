// SPDX-License-Identifier: GPL-2.0-or-later
/* Where the recorded kernel and its modules lay, and what their addresses are called. */
#pragma once

#include "util/event/env.h"
#include "util/session/mapping.h"
#include "util/symbol/search.h"

/* One load of one module. */
struct module_load {
	char *name;
	char *path; /* as recorded */
	u64 start;
	u64 end;
	struct build_id build_id;
	bool placed; /* whether the next two are known yet */
	bool has_symbols;
	u64 shift; /* from a recorded address to one in the symbols */
};

struct kernel {
	const struct env *env;
	u64 start; /* of the core's text; both 0 if not recorded */
	u64 end;
	char *anchor; /* a symbol whose address was recorded */
	u64 anchor_address;
	struct build_id build_id;
	VEC(struct module_load *) modules; /* every load, in recorded order */
	struct kernel_symbols symbols;
	bool searched;
	u64 shift;
	u64 unnamed; /* addresses asked for in vain */
};

struct location {
	const char *function; /* NULL if unknown */
	u64 offset;
	const char *module; /* "kernel" for the core; NULL if unknown */
	const struct module_load *load;
};

#define CORE_MODULE "kernel"

int kernel__init(struct kernel *kernel, const struct env *env, const struct symbol_options *options,
		 struct error *err);
void kernel__exit(struct kernel *kernel);
void kernel__map(struct kernel *kernel, const struct mapping *mapping);

/* Symbols are looked for at the first call of either. Names live as long as the kernel. */
struct location kernel__locate(struct kernel *kernel, u64 address);
bool kernel__has_symbols(struct kernel *kernel);
/* Says what to supply, if addresses went without a name. */
void kernel__explain(const struct kernel *kernel, struct strlist *warnings);
