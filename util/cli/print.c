// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/cli/print.h"

#include "util/cli/pager.h"

enum {
	OPT_FORMAT = 0x1100
};

static const struct argp_option print_options[] = {
	{ "format", OPT_FORMAT, "FORMAT", 0, "text (default), json or csv" },
	{ 0 },
};

static error_t parse_print(int key, char *arg, struct argp_state *state)
{
	static const char *const names[NR_OUTPUT_FORMATS] = { "text", "json", "csv" };
	struct print_options *options = state->input;

	if (key != OPT_FORMAT)
		return ARGP_ERR_UNKNOWN;
	for (options->format = 0; options->format < NR_OUTPUT_FORMATS; options->format++)
		if (!strcmp(arg, names[options->format]))
			return 0;
	cli__misuse(state, "--format: '%s' is not text, json or csv", arg);
}

const struct argp print_argp = { print_options, parse_print };

void print__report(const struct print_options *options, const struct report *report,
		   void (*text)(FILE *, const struct report *, const struct text_style *),
		   const struct strlist *urgent)
{
	struct text_style style = options->style;
	FILE *out = pager__open();

	style.colour = cli__colour(STDOUT_FILENO);
	if (!isatty(STDOUT_FILENO))
		cli__warn(urgent);
	if (options->format == OUTPUT_JSON)
		output__json(out, report);
	else if (options->format == OUTPUT_CSV)
		output__csv(out, report);
	else
		text(out, report, &style);
	pager__close(out);
}
