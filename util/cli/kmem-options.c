// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/cli/kmem-options.h"

#include "util/base/parse.h"

enum {
	OPT_SAMPLE = 0x1500,
	OPT_CACHE,
	OPT_NO_BPF
};

static const struct argp_option options[] = {
	{ "sample", OPT_SAMPLE, "SIZE", 0,
	  "Keep about one allocation, with its stack, in each SIZE bytes; 512K is cheap enough for "
	  "production" },
	{ "cache", OPT_CACHE, "NAME", 0, "Of slab, record only this cache's allocations" },
	{ "no-bpf", OPT_NO_BPF, NULL, 0,
	  "Use only tracepoints, which miss bulk calls and kfree_rcu" },
	{ 0 },
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct kmem_choice *choice = state->input;
	struct error err;

	switch (key) {
	case OPT_SAMPLE:
		if (parse_size(arg, &choice->sample_size, &err))
			cli__misuse(state, "--sample: %s", err.text);
		if (!choice->sample_size || choice->sample_size > GIB)
			cli__misuse(state, "--sample: %s is not between 1 and 1G", arg);
		return 0;
	case OPT_CACHE:
		choice->cache = arg;
		return 0;
	case OPT_NO_BPF:
		choice->no_bpf = true;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp kmem_choice_argp = { options, parse_option };

void kmem_choice__check(struct kmem_choice *choice, bool per_process,
			const struct argp_state *state)
{
	choice->some_allocations = choice->filter || choice->cache || per_process;
	if (choice->sample_size && choice->some_allocations)
		cli__misuse(state, "--sample takes every allocation of the machine; choose among "
				   "them afterwards, with the --filter of 'kmem report'");
	if (choice->cache)
		choice->allocators |= BIT(ALLOCATOR_SLAB);
}
