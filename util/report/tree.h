// SPDX-License-Identifier: GPL-2.0-or-later
/* A weighted tree of names, such as a call graph. */
#pragma once

#include "util/base/vec.h"

#define NO_PARENT UINT32_MAX

struct tree_node {
	const char *name;
	double total; /* with all below it, even those that were left out */
	double self;
	u32 parent;
	u32 end; /* one past its last descendant, where its next sibling is */
};

/* Nodes in preorder, the heavier sibling first; there may be several roots. Zeroed, it is empty. */
struct tree {
	struct tree_node *at;
	size_t nr;
	size_t room;
};

/* The nodes whose own weight is above 0 and at least `least`, heaviest first, and then NULL.
 * The caller frees the array. */
const struct tree_node **tree__ends(const struct tree *tree, double least);
