// SPDX-License-Identifier: GPL-2.0-or-later
/* kmperf kmem record: the events of the kernel's allocators, to a perf.data. */
#include "builtin.h"
#include "util/cli/config.h"
#include "util/cli/kmem-options.h"
#include "util/cli/record-options.h"

enum {
	OPT_FOR_STAT = 0x100,
	OPT_ALL,
	OPT_ALLOCATOR
};

struct kmem_record {
	struct kmem_choice choice;
	struct record_options *record;
};

static const struct argp_option option_table[] = {
	{ NULL, 0, NULL, 0, "Allocators:", 1 },
	{ "slab", OPT_ALLOCATOR + ALLOCATOR_SLAB, NULL, 0,
	  "kmalloc and the slab caches (the default, unless kmem.default says page)" },
	{ "page", OPT_ALLOCATOR + ALLOCATOR_PAGE, NULL, 0, "The page allocator" },
	{ "percpu", OPT_ALLOCATOR + ALLOCATOR_PERCPU, NULL, 0, "Per-CPU areas" },
	{ "vmalloc", OPT_ALLOCATOR + ALLOCATOR_VMALLOC, NULL, 0, "vmalloc areas" },
	{ "all", OPT_ALL, NULL, 0, "All four" },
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
		state->child_inputs[0] = &args->choice;
		state->child_inputs[1] = args->record;
		return 0;
	case OPT_ALLOCATOR ... OPT_ALLOCATOR + ALLOCATOR_VMALLOC:
		args->choice.allocators |= BIT(key - OPT_ALLOCATOR);
		return 0;
	case OPT_ALL:
		args->choice.allocators = KERNEL_ALLOCATORS;

		return 0;
	case 'v':
	case 'f':
	case OPT_FOR_STAT:
		return 0;
	case ARGP_KEY_END:
		args->choice.stacks = args->record->stacks;
		args->choice.filter = args->record->leading_filter;
		kmem_choice__check(&args->choice, args->record->plan.pids.nr, state);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

int cmd_kmem_record(int argc, char **argv)
{
	static const struct argp_child children[] = {
		{ &kmem_choice_argp, 0, "How much of them:", 2 }, { &record_argp }, { 0 }
	};
	static const struct argp argp = {
		option_table,
		parse_option,
		"[[--] COMMAND [ARG...]]",
		"Record the kernel's allocations and frees on the whole machine, while COMMAND "
		"runs or until Ctrl-C."
		"\v-g takes kernel stacks on slab allocations; the other allocators always have "
		"them. A --filter before any -e applies to the allocations. "
		"Read the result with 'kmperf kmem report' or 'kmperf kmem stat --caller'.",
		children,
	};
	AUTO(record_options__exit)
	struct record_options options = { .plan.system_wide = true, .takes_leading_filter = true };
	struct kmem_record args = { .record = &options };
	enum allocator preferred = ALLOCATOR_SLAB;
	struct error err;

	cli__parse(&argp, "kmperf kmem record", argc, argv, &args);
	if ((!args.choice.allocators && cli__default_allocator(&preferred, &err)) ||
	    record_options__add_events(&options, &err))
		return cli__fail(&err);
	if (!args.choice.allocators)
		args.choice.allocators = BIT(preferred);
	options.plan.kmem = &args.choice;
	return record_options__run(&options);
}
