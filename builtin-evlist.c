// SPDX-License-Identifier: GPL-2.0-or-later
/* `kmperf evlist`. */
#include "builtin.h"
#include "util/cli/input.h"
#include "util/output/evlist.h"

struct evlist_command {
	struct input_options input;
	struct evlist_style style;
};

enum {
	OPT_TRACE_FIELDS = 0x100
};

static const struct argp_option evlist_options[] = {
	{ "input", 'i', "FILE", 0, "Read FILE, or - for standard input (default: perf.data)" },
	{ "verbose", 'v', NULL, 0, "Show every attribute that is set" },
	{ "freq", 'F', NULL, 0, "Show the sampling period or frequency" },
	{ "trace-fields", OPT_TRACE_FIELDS, NULL, 0, "Show the fields of tracepoints" },
	{ "force", 'f', NULL, 0, "Accepted as in perf; any readable file is read" },
	{ 0 },
};

static error_t parse_evlist(int key, char *arg, struct argp_state *state)
{
	struct evlist_command *command = state->input;

	switch (key) {
	case 'i':
		command->input.path = arg;
		return 0;
	case 'v':
		command->style.attributes = true;
		return 0;
	case 'F':
		command->style.rate = true;
		return 0;
	case OPT_TRACE_FIELDS:
		command->style.trace_fields = true;
		return 0;
	case 'f':
		return 0;
	case ARGP_KEY_ARG:
		cli__misuse(state, "unexpected argument '%s'; name a recording with -i", arg);
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp evlist_argp = {
	.options = evlist_options,
	.parser = parse_evlist,
	.doc = "List the events of a recording.",
};

int cmd_evlist(int argc, char **argv)
{
	struct evlist_command command = { 0 };
	AUTO(session__delete_p) struct session *session = NULL;
	struct error err;

	cli__parse(&evlist_argp, "kmperf evlist", argc, argv, &command);
	session = input__open(&command.input, &err);
	if (!session)
		return cli__fail(&err);
	output__evlist(stdout, &session->source->evlist, &command.style);
	if (session__need_formats(session, &err))
		strlist__add(&session->source->warnings, err.text);
	cli__warn(&session->source->warnings);
	return EXIT_SUCCESS;
}
