/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tasks and their maps, as the records so far leave them. A zeroed roll is empty. */
#pragma once

#include "util/base/buffer.h"
#include "util/base/map.h"
#include "util/event/note.h"

struct roll {
	struct map threads;   /* by tid */
	struct map processes; /* by pid */
};

void roll__exit(struct roll *roll);
/* Takes COMM, FORK, EXIT and MMAP2, in time order, and passes over other records. */
void roll__see(struct roll *roll, const u8 *at);
/* "" if unknown. */
const char *roll__name(const struct roll *roll, u32 tid);
/* Appends records that say the same. */
void roll__write(const struct roll *roll, struct buffer *out);
