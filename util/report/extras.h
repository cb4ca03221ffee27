/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tables that only some formats need. They are neither ranked nor cut. */
#pragma once

#include "util/base/types.h"

/* In each allocator's section, the table "paths": a row for each call path, innermost first. */
#define EXTRA_PATHS BIT(0)
/* Those rows are split by "comm" and "cgroup" too, where the input has them. */
#define EXTRA_PATH_LABELS BIT(1)

#define PATHS_TABLE "paths"
