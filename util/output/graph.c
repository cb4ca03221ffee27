// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/base/buffer.h"
#include "util/base/text.h"
#include "util/output/profile.h"

#define MARGIN "            "
#define INDENT "          "

static void print_name(FILE *out, const char *before, const char *name, const char *after)
{
	AUTO_FREE char *shown = text__printable(name);

	fprintf(out, "%s%s%s", before, shown, after);
}

/* Prints a node and the frames that always follow it. Returns the last of them. */
static u32 print_run(FILE *out, const struct tree *tree, u32 at, struct buffer *margin)
{
	print_name(out, "", tree->at[at].name, "\n");
	while (at + 1 < tree->at[at].end && tree->at[at + 1].total == tree->at[at].total)
		print_name(out, buffer__string(margin), tree->at[++at].name, "\n");
	return at;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than a call chain
static void print_branches(FILE *out, const struct tree *tree, u32 first, u32 end,
			   struct buffer *margin)
{
	size_t width = margin->nr;

	for (u32 at = first; at < end; at = tree->at[at].end) {
		char stem = tree->at[at].end < end ? '|' : ' ';

		fprintf(out, "%s|" INDENT "\n", buffer__string(margin));
		fprintf(out, "%s%c--%.2f%%--", buffer__string(margin), stem, tree->at[at].total);
		buffer__printf(margin, "%c" INDENT, stem);
		print_branches(out, tree, print_run(out, tree, at, margin) + 1, tree->at[at].end,
			       margin);
		margin->nr = width;
	}
}

static void print_tree(FILE *out, const struct tree *tree, double row_share)
{
	AUTO(buffer__exit) struct buffer margin = { 0 };
	u32 first = 0;

	buffer__printf(&margin, MARGIN);
	if (tree->at[0].end == tree->nr && tree->at[0].total == row_share) {
		fputs(MARGIN "|\n" MARGIN "---", out);
		buffer__printf(&margin, "   ");
		first = print_run(out, tree, 0, &margin) + 1;
	}
	print_branches(out, tree, first, (u32)tree->nr, &margin);
	fputc('\n', out);
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than a call chain
static void print_path(FILE *out, const struct tree *tree, const struct tree_node *node,
		       const char *between)
{
	if (node->parent != NO_PARENT)
		print_path(out, tree, &tree->at[node->parent], between);
	print_name(out, node->parent != NO_PARENT ? between : "", node->name, "");
}

static void print_paths(FILE *out, const struct tree *tree, const struct histogram_style *style)
{
	AUTO_FREE const struct tree_node **ends = tree__ends(tree, style->path_limit);
	static const char next_line[] = "\n" MARGIN "    ";
	bool flat = style->graph == GRAPH_FLAT;

	for (size_t i = 0; ends[i]; i++) {
		fprintf(out, "%s%.2f%%%s", flat ? INDENT " " : "", ends[i]->self,
			flat ? next_line : " ");
		print_path(out, tree, ends[i], flat ? next_line : ";");
		fputs(flat ? "\n\n" : "\n", out);
	}
}

void output__graph(FILE *out, const struct tree *tree, double row_share,
		   const struct histogram_style *style)
{
	if (style->graph != GRAPH_TREE)
		print_paths(out, tree, style);
	else if (tree->nr)
		print_tree(out, tree, row_share);
}
