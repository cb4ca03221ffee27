// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/probe/arguments.h"

#include "util/base/parse.h"
#include "util/probe/registers.h"
#include "util/probe/value.h"

#define NUMBERED "$arg"
#define MAX_FETCH 63

bool arguments__need_call(const struct probe_definition *def)
{
	vec__for_each(arg, &def->args)
		if (strstr(arg->text, NUMBERED))
			return true;
	return false;
}

bool arguments__need_variables(const struct probe_definition *def)
{
	vec__for_each(arg, &def->args)
		if (arg->variable || probe_arg__is_set(arg))
			return true;
	return false;
}

int arguments__check(const struct probe_definition *def, struct error *err)
{
	if (def->is_return && (arguments__need_call(def) || arguments__need_variables(def)))
		return error__set(err, "arguments and variables are gone at %%return; record them "
				       "with a second probe, at the entry");
	if ((def->offset || def->line) && arguments__need_call(def))
		return error__set(
			err,
			"$argN is known only at a function's entry; name the parameter instead");
	vec__for_each(arg, &def->args) {
		if (!def->is_return && strstr(arg->text, "$retval"))
			return error__set(err, "$retval needs %%return after the function");
		for (const struct probe_arg *other = def->args.at; other < arg; other++)
			if (arg->name && other->name && !strcmp(arg->name, other->name))
				return error__set(
					err,
					"two arguments are called '%s'; rename one with NAME=VALUE",
					arg->name);
	}
	return 0;
}

static char *raw_fetch(const struct binary *binary, const struct probe_arg *arg, struct error *err)
{
	const char *numbered = strstr(arg->text, NUMBERED), *rest = "";
	int before = (int)(numbered ? (size_t)(numbered - arg->text) : strlen(arg->text));
	AUTO_FREE char *where = NULL;
	u64 n;

	if (numbered) {
		rest = numbered + strlen(NUMBERED);
		if (scan_u64(&rest, 10, &n) && n <= UINT8_MAX && (!*rest || *rest == ')'))
			where = register__of_argument(&binary->header,
						      binary->kind != BINARY_PROGRAM, n);
		if (!where) {
			error__format(err, ERROR_PLAIN,
				      "there is no such argument; they count from $arg1");
			return NULL;
		}
	}
	/* The kernel reads a string from memory, and a register only points there. */
	if (arg->type && ends_with(arg->type, "string") &&
	    (numbered == arg->text || *arg->text == '%' || !strcmp(arg->text, "$retval")))
		return xasprintf("+0(%s):%s", where ?: arg->text, arg->type);
	return xasprintf("%.*s%s%s%s%s", before, arg->text, where ?: "", rest, arg->type ? ":" : "",
			 arg->type ?: "");
}

static bool is_taken(const struct strlist *args, const char *name)
{
	vec__for_each(arg, args)
		if (starts_with(*arg, name) && (*arg)[strlen(name)] == '=')
			return true;
	return false;
}

/* As in perf: the last member, or the variable with any type that was given. */
static char *default_name(const struct strlist *args, const struct probe_arg *arg)
{
	const char *last = arg->variable;
	AUTO_FREE char *base = NULL;
	char *name;

	vec__for_each(step, &arg->steps)
		last = step->member ?: last;
	base = arg->type && !arg->steps.nr ? xasprintf("%s_%s", last, arg->type) : xstrdup(last);
	base[strcspn(base, "[@")] = '\0';
	name = xstrndup(base, MAX_ARG_NAME);
	for (int n = 1; is_taken(args, name); n++) {
		free(name);
		name = xasprintf("%.*s_%d", MAX_ARG_NAME - 5, base, n);
	}
	return name;
}

static int add_one(struct strlist *args, struct binary *binary, struct point *point,
		   const struct probe_arg *arg, struct error *err)
{
	AUTO_FREE char *fetch =
		arg->variable ? value__fetch(binary, point, arg, err) : raw_fetch(binary, arg, err);
	AUTO_FREE char *name = arg->name       ? xstrdup(arg->name)
			       : arg->variable ? default_name(args, arg)
					       : NULL;

	if (!fetch)
		return -1;
	if (strlen(fetch) > MAX_FETCH)
		return error__set(err, "'%s' is longer than the kernel's limit of %d bytes", fetch,
				  MAX_FETCH);
	strlist__addf(args, "%s%s%s", name ?: "", name ? "=" : "", fetch);
	return 0;
}

int arguments__add(struct strlist *args, struct binary *binary, struct point *point,
		   const struct probe_arg *arg, struct error *err)
{
	AUTO(strlist__exit) struct strlist names = { 0 };
	struct error ignored;

	if (!probe_arg__is_set(arg))
		return add_one(args, binary, point, arg, err);
	if (variables__names(binary, point, !strcmp(arg->text, "$vars"), &names, err))
		return -1;
	vec__for_each(name, &names)
		if (*name && probe__is_name(*name))
			(void)add_one(args, binary, point,
				      &(struct probe_arg){ .text = *name, .variable = *name },
				      &ignored);
	return 0;
}
