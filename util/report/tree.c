// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/report/tree.h"

static int compare_ends(const void *left, const void *right)
{
	const struct tree_node *const *a = left, *const *b = right;

	return COMPARE((*b)->self, (*a)->self) ?: COMPARE(*a, *b);
}

const struct tree_node **tree__ends(const struct tree *tree, double least)
{
	VEC(const struct tree_node *) ends = { 0 };

	vec__for_each(node, tree)
		if (node->self > 0 && node->self >= least)
			vec__push(&ends, node);
	vec__sort(&ends, compare_ends);
	vec__push(&ends, NULL);
	return ends.at;
}
