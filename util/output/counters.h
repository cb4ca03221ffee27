// SPDX-License-Identifier: GPL-2.0-or-later
/* The text of the sections that hold the kernel's own counters. */
#pragma once

#include "util/output/grid.h"

void output__balance(FILE *out, const struct section *section, const struct text_style *style);
void output__reconciliation(FILE *out, const struct section *section,
			    const struct text_style *style);
