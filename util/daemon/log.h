/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The daemon's log, which is its standard output. */
#pragma once

#include "util/base/types.h"

/* One dated line. A full disk loses the line and nothing else. */
void daemon__log(const char *fmt, ...) PRINTF(1, 2);
