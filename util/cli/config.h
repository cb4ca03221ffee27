// SPDX-License-Identifier: GPL-2.0-or-later
/* perf's configuration: the file in $PERF_CONFIG, or /etc/perfconfig and then ~/.perfconfig. */
#pragma once

#include "util/base/allocator.h"
#include "util/base/error.h"

/* The allocator that kmem.default names; slab if it is not set. */
int cli__default_allocator(enum allocator *which, struct error *err);
