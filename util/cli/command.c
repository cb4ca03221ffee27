// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/cli/command.h"

#include "util/base/parse.h"
#include "util/base/text.h"
#include "util/cli/cli.h"

#define LONGEST_NAME 32
#define FURTHEST_MISTAKE 2

const struct command *command__find(const struct command *table, const char *name)
{
	for (; table->name; table++)
		if (!strcmp(table->name, name))
			return table;
	return NULL;
}

void command__list(const struct command *table, FILE *out)
{
	for (; table->name; table++)
		fprintf(out, "  %-10s %s\n", table->name, table->summary);
}

/* Insertions, deletions, substitutions and swaps of neighbours that turn one into the other. */
static size_t mistakes(const char *typed, const char *name)
{
	size_t rows = strnlen(typed, LONGEST_NAME), cols = strnlen(name, LONGEST_NAME);
	size_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1];

	if (rows >= 3 && rows < cols && starts_with(name, typed))
		return 1;
	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= cols; j++) {
			size_t best = i + j;

			if (i && j)
				best = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1,
					   cost[i - 1][j - 1] + (typed[i - 1] != name[j - 1]));
			if (i > 1 && j > 1 && typed[i - 1] == name[j - 2] &&
			    typed[i - 2] == name[j - 1])
				best = MIN(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
		}
	}
	return cost[rows][cols];
}

struct guess {
	const char *group;
	const char *name;
	size_t mistakes;
};

static void consider(struct guess *best, const struct command *table, const char *group,
		     const char *typed)
{
	for (; table && table->name; table++) {
		size_t count = mistakes(typed, table->name);

		if (count < best->mistakes)
			*best = (struct guess){ group, table->name, count };
	}
}

int command__unknown(const struct command *table, const char *parent, const char *typed)
{
	struct guess best = { .mistakes = FURTHEST_MISTAKE + 1 };
	AUTO_FREE char *shown = text__printable(typed);

	consider(&best, table, NULL, typed);
	for (const struct command *command = table; command->name; command++)
		consider(&best, command->verbs, command->name, typed);
	fprintf(stderr, "%s: '%s' is not a command; ", parent, shown);
	if (best.name)
		fprintf(stderr, "did you mean '%s %s%s%s'?\n", parent, best.group ? best.group : "",
			best.group ? " " : "", best.name);
	else
		fprintf(stderr, "see '%s --help'\n", parent);
	return EXIT_MISUSE;
}
