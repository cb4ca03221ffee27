// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Puts records in time order, without copying them, by merging the ascending
 * runs that each chunk already holds. Equal times keep the order of the file.
 */
#pragma once

#include "util/event/source.h"

struct run;

/* Small, since these are what the heap moves. */
struct run_head {
	u64 time; /* of the run's `next` */
	struct run *run;
};

struct promise {
	u64 settled;
	u64 due; /* when `added` reaches this */
};

struct order {
	VEC(struct run_head) heap;
	u64 arrivals;
	u64 limit; /* records up to this time may go */
	u64 held;  /* bytes */
	u64 added;
	u64 lag; /* bytes that must follow a chunk before its `settled` is believed */
	VEC(struct promise) promises;
	/* Called as the chunk's last record is taken, so before that has been used. */
	void (*release)(void *ctx, struct chunk *chunk);
	void *ctx;
};

/* Set `release`, `ctx` and `lag` in a zeroed order. Exit releases what is still held. */
void order__exit(struct order *order);
/* Takes the chunk until its last record has gone. */
void order__add(struct order *order, struct chunk *chunk);
/* Lets everything go. */
void order__flush(struct order *order);
/* Lets the earlier half of the runs go, settled or not, to bound memory. */
void order__relieve(struct order *order);

struct ordered {
	const u8 *record;
	u64 time;
	u64 file_offset; /* for messages */
	u16 evsel;
	bool is_sample;
};

/* Takes the next records that may go, and returns how many: less than `room` if that is all. */
size_t order__take(struct order *order, struct ordered *out, size_t room);
