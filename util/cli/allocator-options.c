// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/cli/allocator-options.h"

enum {
	OPT_ALL = 0x1600,
	OPT_ALLOCATOR
};

/* Aliases share a line of the help, and keep their own keys. */
static const struct argp_option options[] = {
	{ "slab", OPT_ALLOCATOR + ALLOCATOR_SLAB, NULL, 0, "Choose the allocators" },
	{ "page", OPT_ALLOCATOR + ALLOCATOR_PAGE, NULL, OPTION_ALIAS },
	{ "percpu", OPT_ALLOCATOR + ALLOCATOR_PERCPU, NULL, OPTION_ALIAS },
	{ "vmalloc", OPT_ALLOCATOR + ALLOCATOR_VMALLOC, NULL, OPTION_ALIAS },
	{ "pool", OPT_ALLOCATOR + ALLOCATOR_POOL, NULL, OPTION_ALIAS },
	{ "all", OPT_ALL, NULL, OPTION_ALIAS },
	{ 0 },
};

static error_t parse_option(int key, char *arg UNUSED, struct argp_state *state)
{
	struct allocator_choice *choice = state->input;

	switch (key) {
	case OPT_ALL:
		*choice->named = choice->all;
		choice->last = NONE_NAMED;
		return 0;
	case OPT_ALLOCATOR ... OPT_ALLOCATOR + ALLOCATOR_POOL:
		choice->last = key - OPT_ALLOCATOR;
		*choice->named |= BIT(choice->last);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp allocator_argp = { options, parse_option };

struct allocator_choice *allocator_choice__init(struct allocator_choice *choice, u64 *named,
						u64 all)
{
	*choice = (struct allocator_choice){ named, all, NONE_NAMED };
	return choice;
}
