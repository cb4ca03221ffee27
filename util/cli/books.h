// SPDX-License-Identifier: GPL-2.0-or-later
/* Opening an input of `kmem report`, whatever its kind. */
#pragma once

#include "util/cli/input.h"
#include "util/kmem/analysis.h"
#include "util/snapshot/snapshot.h"

/* A child parser, whose input is a zeroed struct snapshot_options. */
extern const struct argp snapshot_argp;

/* `snapshot->allocators` chooses among a recording's too. The input options must outlive the books.
 */
struct books *books__open(struct input_options *options, const struct snapshot_options *snapshot,
			  struct error *err);
/* Only a recording. `asked` is as for analysis__new(). */
struct analysis *books__open_recording(struct input_options *options, u64 asked, struct error *err);
