// SPDX-License-Identifier: GPL-2.0-or-later
/* `kmperf kmem report` and `kmperf kmem diff`. */
#include "builtin.h"
#include "util/cli/books.h"
#include "util/cli/print.h"
#include "util/cli/query-options.h"

#include <float.h>

struct report_command {
	size_t inputs_wanted;
	const char *paths[2];
	size_t nr_paths;
	struct query_options query;
	struct input_options input;
	struct snapshot_options snapshot;
	struct print_options print;
};

static error_t parse_command(int key, char *arg, struct argp_state *state)
{
	struct report_command *command = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &command->query;
		state->child_inputs[1] = &command->input;
		state->child_inputs[2] = &command->snapshot;
		state->child_inputs[3] = &command->print;
		return 0;
	case 'i':
		cli__misuse(state, "name two inputs without -i, the earlier one first");
	case ARGP_KEY_ARG:
		if (command->inputs_wanted == 1 && !command->input.path) {
			input__add_path(&command->input, arg, state);
			return 0;
		}
		if (command->inputs_wanted == 1 || command->nr_paths == 2)
			cli__misuse(state, "unexpected argument '%s'; name the input once", arg);
		command->paths[command->nr_paths++] = arg;
		return 0;
	case ARGP_KEY_END:
		command->snapshot.allocators = command->query.allocators;
		query_options__serve(&command->query, &command->print, state);
		if (command->inputs_wanted == 2 && command->nr_paths != 2)
			cli__misuse(state, "name two inputs, the earlier one first");
		if (command->nr_paths == 2 && !strcmp(command->paths[0], "-") &&
		    !strcmp(command->paths[1], "-"))
			cli__misuse(state, "only one input can be standard input");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_child report_children[] = {
	{ &query_argp, 0, "What to show:", 1 },
	{ &input_argp, 0, "Input:", 2 },
	{ &snapshot_argp, 0, NULL, 3 },
	{ &print_to_file_argp, 0, "Output:", 4 },
	{ 0 },
};

static const struct argp_child diff_children[] = {
	{ &query_argp, 0, "What to show:", 1 },
	{ &reading_argp, 0, "Input:", 2 },
	{ &snapshot_argp, 0, NULL, 3 },
	{ &print_to_file_argp, 0, "Output:", 4 },
	{ 0 },
};

static struct books *open_input(const struct report_command *command, size_t which,
				struct input_options *input, struct error *err)
{
	struct books *books;

	*input = command->input;
	if (!which && command->inputs_wanted == 2) {
		input->session.symbols.kallsyms = input->first_given.kallsyms;
		input->session.symbols.vmlinux = input->first_given.vmlinux;
		input->session.symbols.symfs = input->first_given.symfs;
		input->session.symbols.modules.first_wins = true;
	}
	if (which < command->nr_paths)
		input->path = command->paths[which];
	if (print__check(&command->print, input__path(input), err))
		return NULL;
	books = books__open(input, &command->snapshot, err);
	if (books)
		books->keys.symbols = &input->session.symbols;
	return books;
}

static int run(struct report_command *command, struct error *err)
{
	AUTO(input_options__exit) struct input_options first_input = { 0 };
	AUTO(input_options__exit) struct input_options second_input = { 0 };
	AUTO(books__delete_p) struct books *first = open_input(command, 0, &first_input, err);
	AUTO(books__delete_p) struct books *second = NULL;
	AUTO(report__exit) struct report report = { 0 };
	const struct query *query = &command->query.query;

	if (!first ||
	    (command->inputs_wanted == 2 && !(second = open_input(command, 1, &second_input, err))))
		return -1;
	if (command->print.format == OUTPUT_TEXT)
		query_options__fit_screen(&command->query, first->allocators);
	/* Rows that neither grew nor shrank would push those that shrank off the screen. */
	if (command->print.format == OUTPUT_TEXT && second &&
	    !(command->query.top_given && !query->top) && !command->query.min_percent_given)
		command->query.query.min_percent = MAX(query->min_percent, DBL_MIN);
	if (second ? query__diff(query, first, second, &report, err)
		   : query__report(query, first, &report, err))
		return -1;
	if (second)
		strlist__append(&first->urgent, &second->urgent);
	return print__report(&command->print, &report, output__holders, &first->urgent, err);
}

static int parse_and_run(const struct argp *argp, const char *name, size_t inputs, int argc,
			 char **argv)
{
	struct report_command command = { inputs };
	struct error err;
	int failed;

	cli__parse(argp, name, argc, argv, &command);
	failed = run(&command, &err);
	query__exit(&command.query.query);
	return failed ? cli__fail(&err) : EXIT_SUCCESS;
}

int cmd_kmem_report(int argc, char **argv)
{
	static const struct argp argp = {
		NULL,
		parse_command,
		"[FILE]",
		"Show who holds kernel memory, in a recording or in a snapshot such as "
		"/proc/allocinfo or a page_owner dump.\v"
		"Examples:\n"
		"  kmperf kmem report\n"
		"  kmperf kmem report --by module,function --sort peak\n"
		"  kmperf kmem report --filter cache=dentry --by comm,cgroup\n"
		"  kmperf kmem report -i /sys/kernel/debug/page_owner --tree",
		report_children,
	};

	return parse_and_run(&argp, "kmperf kmem report", 1, argc, argv);
}

int cmd_kmem_diff(int argc, char **argv)
{
	static const struct argp_option mistaken[] = { { "input", 'i', "FILE", OPTION_HIDDEN },
						       { 0 } };
	static const struct argp argp = {
		mistaken,
		parse_command,
		"BEFORE AFTER",
		"Show what grew between two recordings, or two snapshots of one kind. Rows match "
		"by name, so two boots or builds compare.\v"
		"Give --kallsyms, --vmlinux, --module or --symfs twice to name one for each "
		"input.\n\nExamples:\n"
		"  kmperf kmem diff old.data new.data --by function\n"
		"  kmperf kmem diff allocinfo-monday /proc/allocinfo --by line",
		diff_children,
	};

	return parse_and_run(&argp, "kmperf kmem diff", 2, argc, argv);
}
