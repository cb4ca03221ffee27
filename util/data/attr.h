// SPDX-License-Identifier: GPL-2.0-or-later
/* A perf_event_attr of any length and byte order. */
#pragma once

#include "util/event/record.h"

/* Takes all of the cursor. Fields that it lacks are zero; those that we lack are dropped. */
struct perf_event_attr attr__read(struct cursor c);
