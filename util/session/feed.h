// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads a source ahead of its consumer, on a thread of its own. */
#pragma once

#include "util/event/source.h"

struct feed;

struct feed *feed__new(struct source *source);
/* Stops reading. Every chunk that was handed out must have come back. */
void feed__delete(struct feed *feed);
DEFINE_AUTO(struct feed, feed__delete)

/* Returns 1 with a chunk from the heap, 0 at the end, or -1. */
int feed__next(struct feed *feed, struct chunk **chunk, struct error *err);
/* Takes a chunk back for use again. */
void feed__recycle(struct feed *feed, struct chunk *chunk);
