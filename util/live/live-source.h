/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The running machine as a source: what a recorder would write, with no file between. */
#pragma once

#include "util/event/source.h"
#include "util/live/recorder.h"

/*
 * Starts recording at once. The plan has no output, and must outlive the source. Reading yields
 * a chunk, though it may be empty, many times a second, so a session's progress callback can serve
 * as a clock. The source ends as a recording does: by its duration, its tasks or a signal.
 */
struct source *live_source__open(struct record_plan *plan, struct error *err);
/* From any thread: makes it end. */
void live_source__stop(struct source *source);
