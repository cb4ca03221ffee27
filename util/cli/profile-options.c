// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/cli/profile-options.h"

#include "util/cli/values.h"

#define DEFAULT_KEYS "comm,dso,sym"
#define DEFAULT_GRAPH_LIMIT 0.5

enum {
	OPT_STDIO = 0x1400,
	OPT_CHILDREN,
	OPT_NO_CHILDREN,
	OPT_PERCENT_LIMIT,
};

static const struct argp_option profile_options[] = {
	{ "sort", 's', "KEYS", 0,
	  "Group by any of: comm, dso, sym, pid or cpu; the default is " DEFAULT_KEYS },
	{ "by", 's', NULL, OPTION_ALIAS | OPTION_HIDDEN },
	{ "show-nr-samples", 'n', NULL, 0, "Show the number of samples" },
	{ "children", OPT_CHILDREN, NULL, 0, "Count a sample for its callers too (default)" },
	{ "no-children", OPT_NO_CHILDREN, NULL, 0, "Count it only where it fell" },
	{ "call-graph", 'g', "HOW", OPTION_ARG_OPTIONAL,
	  "Any of: graph (default), flat, folded, none, caller or callee; and a least percentage "
	  "(0.5)" },
	{ "percent-limit", OPT_PERCENT_LIMIT, "PERCENT", 0,
	  "Hide rows and branches below this share" },
	{ "min-percent", OPT_PERCENT_LIMIT, NULL, OPTION_ALIAS | OPTION_HIDDEN },
	{ "comms", 'c', "LIST", 0, "Only tasks of these names" },
	{ "dsos", 'd', "LIST", 0, "Only these programs, libraries and modules" },
	{ "symbols", 'S', "LIST", 0, "Only these functions" },
	{ "field-separator", 't', "SEP", 0, "Separate columns with SEP, without padding" },
	{ "quiet", 'q', NULL, 0, "Print no comment lines and no warnings" },
	{ "stdio", OPT_STDIO, NULL, OPTION_HIDDEN },
	{ 0 },
};

static bool parse_percent(const char *text, double *percent)
{
	char *end;

	*percent = strtod(text, &end);
	return end != text && !*end && *percent >= 0 && *percent <= 100;
}

static bool parse_graph_word(struct profile_arguments *arguments, const char *word)
{
	static const char *const styles[] = { "graph", "flat", "folded" };
	struct profile_options *options = &arguments->options;

	for (enum graph_style style = 0; style < ARRAY_SIZE(styles); style++) {
		if (!strcmp(word, styles[style])) {
			arguments->style.graph = style;
			return true;
		}
	}
	if (!strcmp(word, "none")) {
		options->graphs = false;
	} else if (!strcmp(word, "caller") || !strcmp(word, "callee")) {
		options->callers_first = !strcmp(word, "caller");
		arguments->order_named = true;
	} else if (strcmp(word, "function") != 0 && strcmp(word, "percent") != 0) {
		return parse_percent(word, &options->graph_limit);
	}
	return true;
}

/* As in perf, the value may be left out, or be the next word. */
static void parse_graph(struct profile_arguments *arguments, const char *arg,
			struct argp_state *state)
{
	AUTO(strlist__exit) struct strlist words = { 0 };

	if (!arg && state->next < state->argc && state->argv[state->next][0] != '-')
		arg = state->argv[state->next++];
	arguments->options.graphs = true;
	strlist__split(&words, arg ?: "", ",");
	vec__for_each(word, &words)
		if (!parse_graph_word(arguments, *word))
			cli__misuse(state,
				    "-g: '%s' is not graph, flat, folded, none, caller, callee or "
				    "a percentage",
				    *word);
}

static error_t parse_profile(int key, char *arg, struct argp_state *state)
{
	struct profile_arguments *arguments = state->input;
	struct profile_options *options = &arguments->options;
	struct error err;

	switch (key) {
	case ARGP_KEY_INIT:
		options->children = options->graphs = true;
		options->graph_limit = DEFAULT_GRAPH_LIMIT;
		return profile_options__set_keys(options, DEFAULT_KEYS, &err);
	case 's':
		if (profile_options__set_keys(options, arg, &err))
			cli__misuse(state, "--sort: %s", err.text);
		return 0;
	case 'n':
		arguments->style.samples = true;
		return 0;
	case OPT_CHILDREN:
	case OPT_NO_CHILDREN:
		options->children = key == OPT_CHILDREN;
		return 0;
	case 'g':
		parse_graph(arguments, arg, state);
		return 0;
	case OPT_PERCENT_LIMIT:
		options->row_limit = value__percent(state, "--percent-limit", arg);
		options->graph_limit = options->row_limit;
		return 0;
	case 'c':
		strlist__split(&options->only[PROFILE_COMM], arg, ",");
		return 0;
	case 'd':
		strlist__split(&options->only[PROFILE_DSO], arg, ",");
		return 0;
	case 'S':
		strlist__split(&options->only[PROFILE_SYMBOL], arg, ",");
		return 0;
	case 't':
		if (!*arg || strchr(arg, '.'))
			cli__misuse(state, "-t: the separator may not be empty or hold a dot");
		arguments->style.separator = arg;
		return 0;
	case 'q':
		arguments->style.quiet = true;
		return 0;
	default:
		return key == OPT_STDIO ? 0 : ARGP_ERR_UNKNOWN;
	}
}

const struct argp profile_argp = { profile_options, parse_profile };

void profile_arguments__fit(struct profile_arguments *arguments, const struct evlist *evlist)
{
	struct profile_options *options = &arguments->options;
	bool chains = false;

	vec__for_each(evsel, evlist)
		chains |= ((*evsel)->attr.sample_type & PERF_SAMPLE_CALLCHAIN) != 0;
	options->children &= chains;
	options->graphs &= chains;
	if (!arguments->order_named)
		options->callers_first = options->children;
	arguments->style.path_limit = options->graph_limit;
}
