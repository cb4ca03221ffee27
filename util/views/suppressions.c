// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/views/suppressions.h"

#include "util/base/lines.h"
#include "util/base/parse.h"

#define MAX_SUPPRESSIONS 2000
#define BLANKS " \t"

static char *trim(char *text)
{
	size_t len;

	text += strspn(text, BLANKS);
	for (len = strlen(text); len && strchr(BLANKS, text[len - 1]);)
		text[--len] = '\0';
	return text;
}

static int add(struct filters *filters, struct strlist *texts, const char *key, const char *glob,
	       struct error *err)
{
	if (!*glob)
		return error__set(err, "there is no glob to match; '*' matches anything");
	if (strchr(key, '!'))
		return error__set(err, "a suppression cannot be negated; to keep only what "
				       "matches, give --filter");
	if (strpbrk(glob, "\"'"))
		return error__set(err, "write %s without quotes", glob);
	strlist__addf(texts, "%s!=%s", key, glob);
	if (filters__add(filters, texts->at[texts->nr - 1], err))
		return -1;
	filters->at[filters->nr - 1].optional = true;
	return 0;
}

static int add_line(struct filters *filters, struct strlist *texts, char *line, struct error *err)
{
	char *glob = strchr(line, '=');

	if (glob) {
		*glob++ = '\0';
		return add(filters, texts, trim(line), trim(glob), err);
	}
	glob = trim(starts_with(line, "leak:") ? line + strlen("leak:") : line);
	/* kmemleak and the kernel's own stacks follow an offset with the function's size. */
	glob[strcspn(glob, "/")] = '\0';
	if (strpbrk(glob, BLANKS ",;()\""))
		return error__set(err,
				  "'%s' is neither a function nor KEY=GLOB; begin a comment with #",
				  glob);
	return add(filters, texts, "function", glob, err) || add(filters, texts, "stack", glob, err)
		       ? -1
		       : 0;
}

int suppressions__load(struct filters *filters, struct strlist *texts, const char *path,
		       struct error *err)
{
	AUTO(lines__exit) struct lines lines = { 0 };
	char *line;
	int got;

	if (lines__open(&lines, path, err))
		return -1;
	for (size_t count = 0; (got = lines__next(&lines, &line, err)) > 0;) {
		line[strcspn(line, "#")] = '\0';
		line = trim(line);
		if (*line && ++count > MAX_SUPPRESSIONS)
			return error__set(err,
					  "'%s' has more suppressions than the limit of %d; join "
					  "some with globs",
					  path, MAX_SUPPRESSIONS);
		if (*line && add_line(filters, texts, line, err))
			return error__prefix(err, "'%s', line %llu", path, lines.number);
	}
	return got;
}
