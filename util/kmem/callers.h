// SPDX-License-Identifier: GPL-2.0-or-later
/* Which frame of a stack asked for the memory. */
#pragma once

#include "util/session/stacks.h"

/* The first frame outside the page allocator; 0 if there is none, or no names to tell by. */
u32 callers__outside_page_allocator(const struct stacks *stacks, u32 stack);
