// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Names that a recording gives only after the allocations that they apply to:
 * an object's cache, at its free, and the module that a task is loading. Until
 * then the fact holds a question. Rows need the answer at once, so a report
 * that groups by such a name first reads the recording once to learn them.
 */
#pragma once

#include "util/base/intern.h"
#include "util/base/map.h"

/* No pointer to a text has this bit. */
#define QUESTION BIT(63)

/* A zeroed one is empty. */
struct lessons {
	struct map answers;
	struct interner texts;
};

void lessons__exit(struct lessons *lessons);
/* A question that gets two different answers has none. */
void lessons__learn(struct lessons *lessons, u64 question, const char *answer);
/* The text of a fact that may be a question; NULL if that has no answer. */
const char *lessons__answer(const struct lessons *lessons, u64 fact);
