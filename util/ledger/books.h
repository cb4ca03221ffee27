// SPDX-License-Identifier: GPL-2.0-or-later
/* One input's ledgers. A recording and a snapshot are two kinds of input behind this. */
#pragma once

#include "util/base/allocator.h"
#include "util/ledger/ledger.h"
#include "util/report/report.h"

struct books;

struct books_ops {
	/* Feeds the ledgers, whose groupings are set by now. May clear bits of `allocators`. */
	int (*run)(struct books *books, struct error *err);
	/* Adds what is known of the input as a whole, every warning, and any sections of its own.
	 */
	void (*describe)(struct books *books, struct report *report);
	/* How to get an input with this fact, as the end of a sentence. */
	const char *(*advice)(const struct books *books, enum fact fact);
	/* Releases what the kind adds, and the memory of the books themselves. */
	void (*release)(struct books *books);
};

struct books {
	const struct books_ops *ops;
	const char *name; /* of the input */
	const char *kind; /* "recording", "page_owner"...; only inputs of one kind compare */
	u64 allocators;	  /* a BIT() for each that is to be analysed */
	u64 facts[NR_ALLOCATORS];   /* a BIT() for each that the input supplies */
	u64 figures[NR_ALLOCATORS]; /* likewise, of enum figure */
	struct key_context keys;
	struct ledger ledgers[NR_ALLOCATORS];
	struct strlist
		urgent; /* after the run: the warnings about the input itself, not its figures */
};

/* The stacks must outlive the books. */
void books__init(struct books *books, const struct books_ops *ops, struct stacks *stacks);
void books__delete(struct books *books);
DEFINE_AUTO(struct books, books__delete)

static inline bool books__has(const struct books *books, enum allocator which)
{
	return books->allocators & BIT(which);
}

/* Runs the input, and closes the ledgers. */
int books__run(struct books *books, struct error *err);
/* Adds the input's name and kind, then calls `describe`. */
void books__describe(struct books *books, struct report *report);
