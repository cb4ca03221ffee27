// SPDX-License-Identifier: GPL-2.0-or-later
/* --filter KEY=GLOB: which allocations count. */
#pragma once

#include "util/base/error.h"
#include "util/ledger/keys.h"

struct filter {
	const struct key *key;
	const char *glob;
	bool negated;
	bool optional; /* an input that lacks the key is no error */
};

struct filters {
	struct filter *at;
	size_t nr;
	size_t room;
};

bool glob__matches(const char *glob, const char *text);
/* "KEY=GLOB" or "KEY!=GLOB". The text must outlive the filters. */
int filters__add(struct filters *filters, const char *text, struct error *err);
/* Each key must match one of its globs, and none of its negated ones. */
bool filters__admit(const struct filters *filters, struct key_context *ctx, const u64 *facts);
