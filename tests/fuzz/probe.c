// SPDX-License-Identifier: GPL-2.0-or-later
/* A probe's definition: whatever parses must be fit to go into one command to the kernel. */
#include "util/probe/probe.h"
#include "util/probe/definition.h"

#include "tests/fuzz/fuzz.h"

static void check_word(const char *word)
{
	for (; word && *word; word++)
		if (*word <= ' ' || *word > '~' || strchr("#;=", *word))
			abort();
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	AUTO(probe_definition__exit) struct probe_definition def = { 0 }, range = { 0 };
	AUTO_FREE char *text = xstrndup((const char *)data, size);
	struct error err;

	if (!probe_definition__parse_range(&range, text, &err) && range.last_line < range.line)
		abort();
	if (probe_definition__parse(&def, text, &err))
		return 0;
	if ((def.group && !probe__is_name(def.group)) ||
	    (def.event && !probe__is_name(def.event)) ||
	    (!def.function && !(def.file && def.has_line)))
		abort();
	check_word(def.function);
	vec__for_each(arg, &def.args) {
		check_word(arg->name);
		check_word(arg->text);
		check_word(arg->type);
	}
	return 0;
}
