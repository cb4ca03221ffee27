// SPDX-License-Identifier: GPL-2.0-or-later
/* The BPF programs that see what the kmem tracepoints do not, and that sample. They end with the
 * process. */
#pragma once

#include "util/live/capture.h"
#include "util/record/bpf-image.h"
#include "util/record/hook-events.h"
#include "util/record/kmem-events.h"

enum hook_gap {
	GAP_SILENT_FREES,
	GAP_BULK_ALLOCATIONS,
	GAP_VMALLOC,
	NR_GAPS
};

/* A zeroed one has none. */
struct hooks {
	struct bpf_object *object;
	VEC(struct bpf_link *) links;
	u64 events;	     /* a BIT() for each enum hook_event that can fire */
	char *gaps[NR_GAPS]; /* why each cannot be seen, or NULL */
	struct hook_state state;
	u64 skipped_before; /* the start */
};

/*
 * Loads and attaches what the choice needs. A failure leaves nothing attached.
 * Only sampling fails for a program that this kernel refuses; the others leave gaps.
 */
int hooks__open(struct hooks *hooks, const struct kmem_choice *choice, pid_t own_pid,
		struct error *err);
void hooks__exit(struct hooks *hooks);

/* Sends each program's output to its open event. */
int hooks__connect(struct hooks *hooks, const struct capture *capture, struct error *err);
/* Once the events are enabled. */
void hooks__start(struct hooks *hooks);
/* Events that were not sent, for a full map or a batch too long. */
u64 hooks__lost(const struct hooks *hooks);
/* Runs that the kernel skipped, because an interrupt re-entered the program. */
u64 hooks__skipped(const struct hooks *hooks);
