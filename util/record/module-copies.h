/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Modules as a BPF program copied them at their load, init code included. */
#pragma once

#include "util/base/buffer.h"
#include "util/record/bpf-image.h"
#include "util/record/bpf/modules-shared.h"
#include "util/symbol/build-id.h"

struct module_copy {
	struct module_summary summary; /* only its time is set while the pieces come */
	struct buffer tables[2];       /* symbols and strings */
};

/* A zeroed one sees nothing. */
struct module_copies {
	struct bpf_object *object;
	VEC(struct bpf_link *) links;
	struct ring_buffer *ring;
	VEC(struct module_copy) all; /* loads and starts, oldest first */
};

/* A failure leaves it seeing nothing. */
int module_copies__open(struct module_copies *copies, struct error *err);
void module_copies__exit(struct module_copies *copies);
void module_copies__poll(struct module_copies *copies);
/* Drops the loads up to and including `time`, and every start. */
void module_copies__forget(struct module_copies *copies, u64 time);

/* Whether it is of a load, and nothing of it is missing. */
bool module_copy__is_whole(const struct module_copy *copy);
struct build_id module_copy__build_id(const struct module_copy *copy);
/* Appends the lines of a NOTE_MODULE_LOAD that follow the name. */
void module_copy__describe(struct module_copy *copy, struct buffer *out);
