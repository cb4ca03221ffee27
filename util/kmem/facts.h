// SPDX-License-Identifier: GPL-2.0-or-later
/* What can be known of one allocation. A ledger keeps only the facts that its keys ask for. */
#pragma once

#include "util/base/types.h"

enum fact {
	FACT_SIZE,	/* bytes allocated */
	FACT_CALL_SITE, /* a frame; 0 for pages */
	FACT_STACK,
	FACT_ADDRESS, /* of the object; a page's frame number or struct page */
	FACT_ORDER,
	FACT_GFP,
	FACT_MIGRATETYPE, /* an enum migratetype */
	NR_FACTS,
};

/* Numbered as since Linux 4.4, whatever the recorded kernel's own numbers were. */
enum migratetype {
	MIGRATE_UNMOVABLE,
	MIGRATE_MOVABLE,
	MIGRATE_RECLAIMABLE,
	MIGRATE_RESERVED,
	MIGRATE_CMA_OR_ISOLATED,
	MIGRATE_UNKNOWN,
};
