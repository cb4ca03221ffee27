// SPDX-License-Identifier: GPL-2.0-or-later
/* The text of kallsyms, and lookups in the table that it gives. */
#include "util/symbol/kallsyms.h"

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	AUTO(symtab__exit) struct symtab tab = { 0 };
	AUTO(lines__exit) struct lines lines;
	struct error err;

	lines__init_text(&lines, "input", data, size);
	if (kallsyms__parse(&tab, &lines, &err))
		return 0;
	vec__for_each(symbol, &tab.symbols) {
		u64 address = symbol->start + size % 3 - 1;
		const struct symbol *found = symtab__find(&tab, address, size & 1, 4096);

		if (found && (found->start > address || !found->is_code))
			abort();
	}
	symtab__find_name(&tab, NULL, "_text");
	return 0;
}
