/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a source and puts its records in time order, on a thread of its own. */
#pragma once

#include "util/session/order.h"

#define BATCH_RECORDS 2048

/* The next records in time order; perhaps none. */
struct batch {
	u64 settled; /* every record up to this time is in this batch or an earlier one */
	u64 taken;   /* of the source's `size` */
	VEC(struct chunk *) spent; /* those that no later batch points into */
	size_t nr;
	struct ordered records[BATCH_RECORDS];
};

struct feed;

struct feed *feed__new(struct source *source);
/* Stops reading. */
void feed__delete(struct feed *feed);
DEFINE_AUTO(struct feed, feed__delete)

/* Returns 1 with a batch, which is good until the next call; 0 at the end; or -1. */
int feed__next(struct feed *feed, const struct batch **batch, struct error *err);
