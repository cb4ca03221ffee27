// SPDX-License-Identifier: GPL-2.0-or-later
/* The balance sheet: what meminfo's counters make of the memory that is neither free nor user
 * pages. */
#pragma once

#include "util/report/report.h"
#include "util/snapshot/parser.h"

/* Adds the section "balance", if there is a meminfo. */
void balance__describe(const struct dump_findings *findings, struct report *report);
