// SPDX-License-Identifier: GPL-2.0-or-later
/* How to record kernel memory: the options that `kmem record` and `kmem leaks` share. */
#pragma once

#include "util/cli/cli.h"
#include "util/record/kmem-events.h"

/* A child parser, whose input is a zeroed struct kmem_choice. */
extern const struct argp kmem_choice_argp;

/* At ARGP_KEY_END, once the allocators and the filter are set. */
void kmem_choice__check(struct kmem_choice *choice, bool per_process,
			const struct argp_state *state);
