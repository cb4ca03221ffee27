/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --slab, --page and their kin, for every command that takes them. */
#pragma once

#include "util/base/allocator.h"
#include "util/base/types.h"

#include <argp.h>

#define NONE_NAMED (-1)

struct allocator_choice {
	u64 *named; /* gets a BIT() for each */
	u64 all;    /* what --all sets it to */
	int last;   /* the one named last; NONE_NAMED at first, and after --all */
};

/* A child parser. Give it what allocator_choice__init() returns as its input. */
extern const struct argp allocator_argp;

struct allocator_choice *allocator_choice__init(struct allocator_choice *choice, u64 *named,
						u64 all);
