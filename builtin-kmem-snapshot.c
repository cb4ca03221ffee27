// SPDX-License-Identifier: GPL-2.0-or-later
/* `kmperf kmem snapshot`. */
#include "builtin.h"
#include "util/cli/cli.h"
#include "util/snapshot/save.h"

#include <time.h>

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	if (key == ARGP_KEY_ARG)
		cli__misuse(state, "unexpected argument '%s'; name the directory with -o", arg);
	if (key != 'o')
		return ARGP_ERR_UNKNOWN;
	*(const char **)state->input = arg;
	return 0;
}

int cmd_kmem_snapshot(int argc, char **argv)
{
	static const struct argp_option options[] = {
		{ "output", 'o', "DIR", 0, "The directory to make (default: kmem-DATE-TIME)" },
		{ 0 },
	};
	static const struct argp argp = {
		options,
		parse_option,
		NULL,
		"Save what the kernel can say of the memory that it holds now, even from before "
		"any recording.\v"
		"Examples:\n"
		"  kmperf kmem snapshot -o monday\n"
		"  kmperf kmem report -i monday\n"
		"  kmperf kmem diff monday tuesday",
	};
	AUTO(snapshot_outcome__exit) struct snapshot_outcome outcome = { 0 };
	AUTO_FREE char *saved = NULL;
	time_t now = time(NULL);
	char dated[40];
	const char *path = dated;
	struct error err;

	strftime(dated, sizeof(dated), "kmem-%Y%m%d-%H%M%S", localtime(&now));
	cli__parse(&argp, "kmperf kmem snapshot", argc, argv, &path);
	if (snapshot__save(path, &outcome, &err))
		return cli__fail(&err);
	saved = strlist__join(&outcome.saved, ", ");
	fprintf(stderr, "Saved in %s: %s\n", path, saved);
	vec__for_each(line, &outcome.missing)
		fprintf(stderr, "Not saved: %s\n", *line);
	return EXIT_SUCCESS;
}
