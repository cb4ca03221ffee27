// SPDX-License-Identifier: GPL-2.0-or-later
/* Events and features as records, for a pipe and for a file that may never be finished. */
#pragma once

#include "util/base/error.h"
#include "util/data/write-feature.h"

/* Appends what a pipe begins with: its header and the events. */
int written__pipe_head(struct buffer *out, const struct written_event *events, size_t nr,
		       struct error *err);
/* All but the build ids. A feature that is too large for a record is left out. */
void written__pipe_features(struct buffer *out, const struct feature_set *set);
/* Appends the set's build ids from byte `*sent` on, and moves that past them. */
void written__build_ids(struct buffer *out, const struct feature_set *set, size_t *sent);
void written__feature_notes(struct buffer *out, const struct feature_set *set);
