/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What went unrecorded before a piece, and so casts doubt on its checkpoint: see NOTE_PAST. */
#pragma once

#include "util/base/map.h"
#include "util/event/note.h"

/* A zeroed one has no doubts. */
struct past {
	u64 lost;
	u64 skipped;	   /* further lost events, which came before any sampling */
	struct map unseen; /* slab samples that went with no free event, by their call site's
			      address */
};

void past__note(struct past *past, const struct note *note, bool swap);
void past__exit(struct past *past);
