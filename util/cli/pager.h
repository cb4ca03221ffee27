// SPDX-License-Identifier: GPL-2.0-or-later
/* Where a command's data goes: standard output, through a pager on a terminal. */
#pragma once

#include <stdio.h>

/* $KMPERF_PAGER, $PERF_PAGER or $PAGER chooses the pager; an empty value or "cat" means none. */
FILE *pager__open(void);
/* Waits for the pager to be left. main() checks standard output itself. */
void pager__close(FILE *out);
