/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "util/base/types.h"

#include <time.h>

static inline u64 clock__nsec(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (u64)now.tv_sec * NSEC_PER_SEC + (u64)now.tv_nsec;
}
