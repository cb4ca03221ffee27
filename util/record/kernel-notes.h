// SPDX-License-Identifier: GPL-2.0-or-later
/* The records that let a recording name kernel code by itself: maps, build ids and symbols. */
#pragma once

#include "util/record/module-copies.h"
#include "util/record/module-watch.h"

/* Zero it, and set the first four members. */
struct kernel_notes {
	struct buffer *out;
	struct feature_set *features;
	struct strlist *warnings;
	bool use_bpf;
	struct module_watch watch;
	struct module_copies copies;
	struct strlist named; /* modules whose symbols were written */
	struct buffer maps;   /* of later loads, in time order, each waiting for its round */
};

/* Describes the kernel and the modules that are loaded; with `symbols`, also starts to watch. */
void kernel_notes__start(struct kernel_notes *notes, bool symbols, const struct cpulist *cpus,
			 struct capture *capture);
/* Describes the loads and unloads up to now. Call it after capture__look(), before the rounds. */
void kernel_notes__update(struct kernel_notes *notes);
/*
 * Writes the map records of the loads up to `until`. A round mark vouches for the times of such
 * records, so one that went ahead of a backlog would make readers release samples too early.
 */
void kernel_notes__write_maps(struct kernel_notes *notes, u64 until);
void kernel_notes__exit(struct kernel_notes *notes);
