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
	struct strlist named;  /* modules whose symbols were written */
	struct buffer waiting; /* records of later loads and unloads, until their round */
};

/* Describes the kernel and the modules that are loaded; with `symbols`, also starts to watch. */
void kernel_notes__start(struct kernel_notes *notes, bool symbols, const struct cpulist *cpus,
			 struct capture *capture);
/* Describes the loads and unloads up to now. Call it after capture__look(), before the rounds. */
void kernel_notes__update(struct kernel_notes *notes);
/*
 * Writes what has been described, up to that time. Each record belongs in the round of its time:
 * a round mark vouches for the time of a map, and a flight recorder may cut between any two rounds.
 */
void kernel_notes__release(struct kernel_notes *notes, u64 until);
void kernel_notes__exit(struct kernel_notes *notes);
