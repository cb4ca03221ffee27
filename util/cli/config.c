// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/cli/config.h"

#include "util/base/lines.h"

#include <ini.h>
#include <strings.h>

struct search {
	const char *section;
	const char *name;
	struct lines *lines;
	struct error *err;
	bool failed;
	char *value;
	u64 line;
};

/* inih takes an indented line for a continuation, and perf's files indent every variable. */
static char *next_line(char *out, int size, void *arg)
{
	struct search *search = arg;
	char *line;
	int got = lines__next(search->lines, &line, search->err);

	search->failed = got < 0;
	if (got <= 0)
		return NULL;
	snprintf(out, (size_t)size - 2, "%s", line + strspn(line, " \t"));
	return out;
}

static int take_variable(void *arg, const char *section, const char *name, const char *value)
{
	struct search *search = arg;

	if (value && !strcasecmp(section, search->section) && !strcasecmp(name, search->name)) {
		value += *value == '"';
		free(search->value);
		search->value = xstrndup(value, strcspn(value, "\" \t#;"));
		search->line = search->lines->number;
	}
	return 1;
}

/* Lines that inih cannot read are perf's own business, and are passed over. */
static int read_default(const char *path, enum allocator *which, struct error *err)
{
	AUTO(lines__exit) struct lines lines = { 0 };
	struct search search = { "kmem", "default", &lines, err };
	AUTO_FREE char *value = NULL;

	if (access(path, R_OK))
		return 0;
	if (lines__open(&lines, path, err))
		return -1;
	ini_parse_stream(next_line, &search, take_variable, &search);
	value = search.value;
	if (search.failed || !value)
		return search.failed ? -1 : 0;
	for (enum allocator a = 0; a <= ALLOCATOR_PAGE; a++) {
		if (!strcmp(value, allocator__name(a))) {
			*which = a;
			return 0;
		}
	}
	return error__set(err, "'%s', line %llu: kmem.default is '%s'; set it to slab or page",
			  path, search.line, value);
}

int cli__default_allocator(enum allocator *which, struct error *err)
{
	const char *only = getenv("PERF_CONFIG"), *home = getenv("HOME");
	AUTO_FREE char *own = xasprintf("%s/.perfconfig", home ? home : "");

	*which = ALLOCATOR_SLAB;
	if (only)
		return read_default(only, which, err);
	if (!getenv("PERF_CONFIG_NOSYSTEM") && read_default("/etc/perfconfig", which, err))
		return -1;
	return getenv("PERF_CONFIG_NOGLOBAL") ? 0 : read_default(own, which, err);
}
