// SPDX-License-Identifier: GPL-2.0-or-later
/* Opening an input of `kmem report`, whatever its kind. */
#pragma once

#include "util/cli/input.h"
#include "util/kmem/books.h"

/*
 * `asked` has a BIT() for each allocator that the user named; none means all.
 * The options must outlive the books.
 */
struct books *books__open(struct input_options *options, u64 asked, struct error *err);
