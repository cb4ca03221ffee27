// SPDX-License-Identifier: GPL-2.0-or-later
/* The records other than samples, as perf script words them. */
#pragma once

#include "util/base/buffer.h"
#include "util/event/record.h"

enum sideband_kind {
	SIDEBAND_TASK,
	SIDEBAND_MMAP,
	SIDEBAND_SWITCH,
	SIDEBAND_LOST,
};

/*
 * Appends the text of a record without its trailer. False if the record is too short, or if
 * `kinds` lacks the BIT() of its kind.
 */
bool sideband__spell(struct record record, u64 kinds, struct buffer *out);
