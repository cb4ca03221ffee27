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

	struct print_options *options = state->input;

	if (key != OPT_FORMAT)
		return ARGP_ERR_UNKNOWN;
	options->format =
		cli__choose(state, "--format", arg, output_format_names, NR_OUTPUT_FORMATS);
	return 0;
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
	output__report(out, options->format, report, text, &style);
	pager__close(out);
}
