// SPDX-License-Identifier: GPL-2.0-or-later
/* Records for what was there before recording began, which the kernel does not announce. */
#pragma once

#include "util/base/buffer.h"
#include "util/live/target.h"

/* The names and executable maps of the target's tasks. Those that exit meanwhile are skipped. */
void synthesize__tasks(struct buffer *out, const struct target *target);
