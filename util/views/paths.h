/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The keys of the table of call paths. */
#pragma once

#include "util/ledger/grouping.h"
#include "util/report/extras.h"

/* Gives a zeroed grouping the keys that the extras ask for and the facts allow. */
void paths__choose_keys(struct grouping *grouping, u64 extras, u64 facts);
