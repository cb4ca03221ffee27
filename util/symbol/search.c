// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/symbol/search.h"

#include "util/symbol/kallsyms.h"

#define RUNNING_KALLSYMS "/proc/kallsyms"
#define ADVICE "give --kallsyms a copy of the recorded machine's " RUNNING_KALLSYMS

void kernel_symbols__exit(struct kernel_symbols *symbols)
{
	symtab__exit(&symbols->table);
	free(steal(symbols->where));
}

int kernel_symbols__load_named(struct kernel_symbols *symbols, const struct symbol_options *options,
			       struct error *err)
{
	if (!options->kallsyms)
		return 0;
	symbols->origin = SYMBOLS_NAMED;
	symbols->where = xstrdup(options->kallsyms);
	return kallsyms__load(&symbols->table, options->kallsyms, err);
}

void kernel_symbols__search(struct kernel_symbols *symbols, const struct build_id *id)
{
	struct build_id running;
	struct error err;

	if (symbols->origin)
		return;
	running = build_id__of_running_kernel();
	if (!id->size) {
		symbols->where = xstrdup("the recording has no kernel build id; " ADVICE);
	} else if (!build_id__equal(id, &running)) {
		symbols->where = xasprintf(
			"the recorded kernel (build id %s) is not the running one; " ADVICE,
			build_id__text(id).text);
	} else if (kallsyms__load(&symbols->table, RUNNING_KALLSYMS, &err)) {
		symtab__exit(&symbols->table);
		symbols->where = xasprintf("%s, or use --kallsyms", err.text);
	} else {
		symbols->origin = SYMBOLS_RUNNING;
		symbols->where = xstrdup(RUNNING_KALLSYMS);
	}
}
