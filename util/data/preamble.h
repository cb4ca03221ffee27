// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The records before the first sample. In the pipe form and in other tools'
 * dialects, they carry what the file form has in its header.
 */
#pragma once

#include "util/data/framer.h"

struct preamble {
	VEC(struct chunk) chunks; /* read ahead, and still to be delivered */
	size_t next;
};

/* Reads ahead to the first sample, and completes the source's events and env. */
int preamble__read(struct preamble *preamble, struct source *source, struct framer *framer,
		   struct error *err);
/* Moves the next chunk that was read ahead into `chunk`. False when there is none. */
bool preamble__next(struct preamble *preamble, struct chunk *chunk);
void preamble__exit(struct preamble *preamble);
