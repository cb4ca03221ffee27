// SPDX-License-Identifier: GPL-2.0-or-later
/* kmperf kmem record: the events of the kernel's allocators, to a perf.data. */
#include "builtin.h"

#include "util/cli/config.h"
#include "util/cli/record-run.h"
#include "util/live/kmem-events.h"

enum {
	OPT_SLAB = 0x100,
	OPT_PAGE,
	OPT_FOR_STAT,
};

struct kmem_record {
	struct kmem_choice choice;
	struct record_options *record;
};

static const struct argp_option option_table[] = {
	{ NULL, 0, NULL, 0, "Allocators:", 1 },
	{ "slab", OPT_SLAB, NULL, 0,
	  "kmalloc and the slab caches (the default, unless kmem.default says page)" },
	{ "page", OPT_PAGE, NULL, 0, "The page allocator, with the stacks of allocations" },
	/* perf kmem takes these before any verb, and they mean nothing to this one. */
	{ "verbose", 'v', NULL, OPTION_HIDDEN },
	{ "force", 'f', NULL, OPTION_HIDDEN },
	{ "caller", OPT_FOR_STAT, NULL, OPTION_HIDDEN },
	{ "alloc", OPT_FOR_STAT, NULL, OPTION_HIDDEN },
	{ "live", OPT_FOR_STAT, NULL, OPTION_HIDDEN },
	{ "raw-ip", OPT_FOR_STAT, NULL, OPTION_HIDDEN },
	{ 0 },
};

static error_t parse_option(int key, char *arg UNUSED, struct argp_state *state)
{
	struct kmem_record *args = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = args->record;
		return 0;
	case OPT_SLAB:
		args->choice.slab = true;
		return 0;
	case OPT_PAGE:
		args->choice.page = true;
		return 0;
	case 'v':
	case 'f':
	case OPT_FOR_STAT:
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static int choose_events(struct kmem_choice *choice, struct record_options *options,
			 struct error *err)
{
	if (!choice->slab && !choice->page) {
		enum allocator which;

		if (cli__default_allocator(&which, err))
			return -1;
		choice->slab = which == ALLOCATOR_SLAB;
		choice->page = which == ALLOCATOR_PAGE;
	}
	choice->stacks = options->stacks;
	choice->filter = options->leading_filter;
	if (record_options__add_events(options, err))
		return -1;
	return kmem_events__add(&options->plan.events, choice, err);
}

int cmd_kmem_record(int argc, char **argv)
{
	static const struct argp_child children[] = { { &record_argp }, { 0 } };
	static const struct argp argp = {
		option_table,
		parse_option,
		"[[--] COMMAND [ARG...]]",
		"Record the kernel's allocations and frees on the whole machine, while COMMAND "
		"runs or until Ctrl-C."
		"\v-g takes kernel stacks, on allocations only. A --filter before any -e applies "
		"to the allocations. "
		"Read the result with 'kmperf kmem stat --caller'.",
		children,
	};
	AUTO(record_options__exit)
	struct record_options options = { .plan.system_wide = true, .takes_leading_filter = true };
	struct kmem_record args = { .record = &options };
	struct error err;

	cli__parse(&argp, "kmperf kmem record", argc, argv, &args);
	if (choose_events(&args.choice, &options, &err))
		return cli__fail(&err);
	return record__run(&options);
}
