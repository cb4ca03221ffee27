// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/record/kernel-text.h"

#include "util/base/file.h"
#include "util/base/parse.h"
#include "util/symbol/build-id.h"

#include <glob.h>

#define PROC_LIMIT (256 * MIB)

/* "ADDRESS TYPE NAME" */
static bool is_code(const char *line)
{
	const char *blank = strchr(line, ' ');

	return blank && blank[1] && strchr("tTwW", blank[1]);
}

static char *read_proc(const char *path, struct buffer *content)
{
	struct error ignored;

	return file__read(path, PROC_LIMIT, content, &ignored) ? NULL : buffer__string(content);
}

static void read_modules(struct kernel_text *text)
{
	AUTO(buffer__exit) struct buffer content = { 0 };
	char *rest = read_proc("/proc/modules", &content);

	for (const char *line; (line = strsep(&rest, "\n"));) {
		struct loaded_module module = { 0 };

		if (sscanf(line, "%*s %llu %*s %*s %*s %llx", &module.size, &module.start) != 2)
			continue;
		module.name = xstrndup(line, strcspn(line, " "));
		vec__push(&text->modules, module);
	}
}

struct loaded_module *kernel_text__module(const struct kernel_text *text, const char *name)
{
	vec__for_each(module, &text->modules) {
		if (!strcmp(module->name, name))
			return module;
	}
	return NULL;
}

/* Whether the line is one of those that bound the kernel's code, whatever their type. */
static bool take_bound(struct kernel_text *text, const char *line)
{
	u64 address = strtoull(line, NULL, 16);

	if (ends_with(line, " _text")) {
		text->reference = "_text";
		text->start = address;
	} else if (!text->start && address && ends_with(line, " _stext")) {
		text->reference = "_stext";
		text->start = address;
	} else if (ends_with(line, " _etext")) {
		text->end = address;
	} else {
		return ends_with(line, " _einittext");
	}
	return true;
}

static void put_line(struct buffer *out, const char *line)
{
	buffer__put(out, line, strlen(line));
	buffer__put(out, "\n", 1);
}

/* The padding before each function would double the table, and no code runs there. */
static bool is_padding(const char *line)
{
	return strstr(line, " __pfx_");
}

void kernel_text__read(struct kernel_text *text, bool with_core)
{
	AUTO_FCLOSE FILE *in = fopen("/proc/kallsyms", "re");
	struct loaded_module *module = NULL;
	AUTO_FREE char *line = NULL;
	bool after_code = false;
	size_t room = 0;

	*text = (struct kernel_text){ .reference = "_text" };
	read_modules(text);
	while (in && getline(&line, &room, in) > 0) {
		const char *tag = strstr(line, "\t[");
		AUTO_FREE char *name = tag ? xstrndup(tag + 2, strcspn(tag + 2, "]")) : NULL;

		line[strcspn(line, "\n")] = '\0';
		if (!name && (!with_core || is_padding(line)))
			continue;
		if (!name) {
			if (take_bound(text, line) || after_code || is_code(line))
				put_line(&text->core, line);
			after_code = is_code(line);
			continue;
		}
		if (!module || strcmp(module->name, name) != 0)
			module = kernel_text__module(text, name);
		if (module)
			put_line(&module->symbols, line);
	}
}

void kernel_text__exit(struct kernel_text *text)
{
	vec__for_each(module, &text->modules) {
		free(module->name);
		buffer__exit(&module->symbols);
	}
	vec__exit(&text->modules);
	buffer__exit(&text->core);
}

/* The lowest address above the module's start that is known not to be its lasting code. */
static u64 code_limit(const struct loaded_module *module, const struct strlist *lines)
{
	AUTO_FREE char *pattern = xasprintf("/sys/module/%s/sections/.init*", module->name);
	AUTO(globfree) glob_t sections = { 0 };
	u64 limit = module->start + module->size;

	glob(pattern, 0, NULL, &sections);
	for (size_t i = 0; i < sections.gl_pathc; i++) {
		AUTO_FREE char *line = file__first_line(sections.gl_pathv[i]);
		u64 address = line ? strtoull(line, NULL, 16) : 0;

		if (address > module->start)
			limit = MIN(limit, address);
	}
	vec__for_each(line, lines) {
		u64 address = strtoull(*line, NULL, 16);

		if (address > module->start && !is_code(*line))
			limit = MIN(limit, address);
	}
	return limit;
}

/* Init code is left out: it is freed unannounced, and other code soon takes its place. */
void loaded_module__describe(const struct loaded_module *module, struct buffer *out)
{
	AUTO_FREE char *all =
		module->symbols.nr ? xstrndup((const char *)module->symbols.at, module->symbols.nr)
				   : xstrdup("");
	AUTO(strlist__exit) struct strlist lines = { 0 };
	AUTO(buffer__exit) struct buffer code = { 0 };
	struct build_id id = build_id__of_running_module(module->name);
	u64 limit, last = 0;

	if (id.size)
		buffer__printf(out, "build-id %s\n", build_id__text(&id).text);
	strlist__split(&lines, all, "\n");
	limit = code_limit(module, &lines);
	vec__for_each(line, &lines) {
		u64 address = strtoull(*line, NULL, 16);

		if (address >= module->start && address < limit && is_code(*line)) {
			put_line(&code, *line);
			last = MAX(last, address);
		}
	}
	/* The last function has no size, but the rest of its page is surely the module's. */
	if (last)
		buffer__printf(out, "code %llx %llx\nsymbols\n%s", module->start,
			       MIN(limit, ROUND_UP(last + 1, (u64)getpagesize())),
			       buffer__string(&code));
}
