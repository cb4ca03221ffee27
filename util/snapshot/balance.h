// SPDX-License-Identifier: GPL-2.0-or-later
/* The balance sheet: what meminfo's counters make of the memory that is neither free nor user
 * pages. */
#pragma once

#include "util/kmem/procfs.h"
#include "util/report/report.h"

/* Adds the section "balance", if there is a meminfo. */
void balance__describe(const struct meminfo *counters, struct report *report);
