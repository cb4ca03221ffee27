// SPDX-License-Identifier: GPL-2.0-or-later
/* The files of /sys/kernel/debug/page_owner_stacks: pages summed by stack, or by its handle. */
#include "util/base/parse.h"
#include "util/snapshot/parser.h"

#define HANDLE "handle:"
#define MOST_PAGES BIT(40)

static bool read_count(const char *line, u64 *pages)
{
	return (parser__number_after(line, "nr_base_pages:", 10, pages) ||
		parser__number_after(line, "stack_count:", 10, pages)) &&
	       *pages < MOST_PAGES;
}

static void hold(struct parser *p, u64 handle, u64 pages)
{
	u64 facts[NR_FACTS] = { [FACT_STACK] = parser__take_stack(p) };

	if (!facts[FACT_STACK] && handle)
		facts[FACT_STACK] = parser__stack_of_handle(p, handle);
	parser__hold(p, facts, (struct holding){ pages, pages * p->page_size });
}

static int parse(struct parser *p, struct error *err)
{
	u64 handle = 0, pages;
	char *line;
	int got;

	while ((got = parser__next(p, &line, err)) > 0) {
		if (parser__is_frame(line)) {
			parser__add_frame(p, line);
		} else if (read_count(line, &pages)) {
			hold(p, handle, pages);
			handle = 0;
		} else if (parser__number_after(line, HANDLE, 10, &handle)) {
			u32 stack = parser__take_stack(p);

			if (stack)
				map__put(&p->findings->stack_of_handle, handle, stack);
		} else {
			parser__bad_line(p, "a frame or a count of pages");
			/* Frames whose count is lost must not join the next stack. */
			if (strchr(line, ':'))
				p->frames.nr = 0;
		}
	}
	return got;
}

static bool has_counts(const char *text)
{
	return strstr(text, "nr_base_pages:") || strstr(text, "stack_count:");
}

static bool begins_counts(const char *line, const char *text)
{
	return (parser__is_frame(line) || starts_with(line, HANDLE)) && has_counts(text);
}

static bool begins_handles(const char *line, const char *text)
{
	return parser__is_frame(line) && strstr(text, HANDLE) && !strstr(text, "PFN ");
}

/* The kernel gives base pages, so each counts as one allocation. */
const struct dump_kind dump_show_stacks = {
	"page_owner_stacks", ALLOCATOR_PAGE, begins_counts, STACK_FACTS | BIT(FACT_BACKING),
	LIVE_FIGURES,	     NULL,	     parse,
};

const struct dump_kind dump_stack_handles = {
	"show_stacks_handles", ALLOCATOR_PAGE, begins_handles, 0, 0, NULL, parse
};
