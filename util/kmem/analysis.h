// SPDX-License-Identifier: GPL-2.0-or-later
/* A session's kmem events, fed to one ledger for each allocator. */
#pragma once

#include "util/base/allocator.h"
#include "util/kmem/page.h"
#include "util/kmem/slab.h"
#include "util/report/report.h"

struct analysis {
	struct session *session;
	u64 allocators; /* a BIT() for each that is analysed */
	struct key_context keys;
	struct ledger ledgers[NR_ALLOCATORS];
	struct slab slab;
	struct pages pages;
	struct strlist warnings;
};

/*
 * `asked` has a BIT() for each allocator that the user named; if none, `preferred`
 * is used, or else whatever the recording has. Fails if nothing is left.
 * Add groupings to the ledgers before the run.
 */
struct analysis *analysis__new(struct session *session, u64 asked, u64 preferred,
			       struct error *err);
void analysis__delete(struct analysis *analysis);
DEFINE_AUTO(struct analysis, analysis__delete)

/* Afterwards, `allocators` holds only those that had events. */
int analysis__run(struct analysis *analysis, struct error *err);

static inline bool analysis__has(const struct analysis *analysis, enum allocator which)
{
	return analysis->allocators & BIT(which);
}

/* Adds the counts of samples and losses, and everything that weakens the figures. */
void analysis__describe(const struct analysis *analysis, struct report *report);
