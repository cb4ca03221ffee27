// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/cli/words.h"

#include "util/base/alloc.h"
#include "util/base/strlist.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

#define BEFORE_CHOICES "of: "

void words__of_commands(const struct command *table, FILE *out)
{
	for (; table->name; table++)
		fprintf(out, "%s;;;%s\n", table->name, table->summary);
	fputs("--help;;;Show this help\n", out);
}

static char *choices_of(const char *help)
{
	const char *start = strstr(help, BEFORE_CHOICES);
	AUTO(strlist__exit) struct strlist words = { 0 };
	AUTO(strlist__exit) struct strlist choices = { 0 };
	AUTO_FREE char *list = xstrdup(start ? start + strlen(BEFORE_CHOICES) : "");

	list[strcspn(list, ";")] = '\0';
	strlist__split(&words, list, ", ");
	vec__for_each(word, &words)
		if (islower(**word) && strcmp(*word, "or") != 0)
			strlist__add(&choices, *word);
	return strlist__join(&choices, " ");
}

/* An alias has all but its spellings from `real`. */
static void print_option(const struct argp_option *option, const struct argp_option *real,
			 FILE *out)
{
	const char *help = (option->flags | real->flags) & OPTION_HIDDEN ? "" : real->doc;
	bool optional = real->flags & OPTION_ARG_OPTIONAL;
	AUTO_FREE char *choices = choices_of(help);
	AUTO_FREE char *rest =
		xasprintf(optional ? "[%s];%s;%s" : "%s;%s;%s", real->arg ?: "", choices, help);

	if (option->name)
		fprintf(out, "--%s;%s\n", option->name, rest);
	if (option->key <= CHAR_MAX && isalpha(option->key))
		fprintf(out, "-%c;%s\n", option->key, rest);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the parsers nest. */
void words__of_parser(const struct argp *argp, FILE *out)
{
	AUTO(strlist__exit) struct strlist words = { 0 };
	const struct argp_option *real = argp->options;

	for (const struct argp_option *o = real; o && (o->name || o->key || o->doc); o++) {
		real = o->flags & OPTION_ALIAS ? real : o;
		if (o->name || o->key)
			print_option(o, real, out);
	}
	strlist__split(&words, argp->args_doc ?: "", "[]|. ");
	vec__for_each(word, &words)
		if (islower(**word))
			fprintf(out, "%s;;;%s\n", *word, *word);
	for (const struct argp_child *child = argp->children; child && child->argp; child++)
		words__of_parser(child->argp, out);
}
