// SPDX-License-Identifier: GPL-2.0-or-later
/* /proc/vmallocinfo. Only areas with pages of their own hold memory; the others map what exists
 * anyway. */
#include "util/base/parse.h"
#include "util/snapshot/parser.h"

#define BLANKS " \t"
#define MOST_PAGES BIT(36)
#define SMALLEST_PAGE 4096

/* "0xSTART-0xEND SIZE"; the addresses are often hashed. */
static bool read_extent(const char **at, u64 *size)
{
	const char *dash = strchr(*at, '-');

	if (!starts_with(*at, "0x") || !dash || !starts_with(dash, "-0x"))
		return false;
	*at = dash + strlen("-0x");
	*at += strspn(*at, BLANKS);
	*at += strcspn(*at, BLANKS);
	*at += strspn(*at, BLANKS);
	if (!scan_u64(at, 10, size))
		return false;
	*at += strspn(*at, BLANKS);
	return true;
}

static bool read_row(struct parser *p, const char *at)
{
	u64 size, pages, page_size, facts[NR_FACTS] = { 0 };

	if (!read_extent(&at, &size))
		return false;
	if (!parser__number_after(at, "pages=", 10, &pages) || !strstr(at, " vmalloc"))
		return true;
	if (pages >= MOST_PAGES)
		return false;
	/* The size counts one guard page, which gives the page size away. */
	page_size = size / (pages + 1);
	if (size % (pages + 1) || page_size < SMALLEST_PAGE || page_size > MIB ||
	    !powerof2(page_size))
		page_size = p->page_size;
	if (!starts_with(at, "pages="))
		facts[FACT_CALL_SITE] = parser__frame(p, &at);
	facts[FACT_SIZE] = pages * page_size;
	parser__hold(p, facts, (struct holding){ 1, facts[FACT_SIZE] });
	return true;
}

static int parse(struct parser *p, struct error *err)
{
	char *line;
	int got;

	while ((got = parser__next(p, &line, err)) > 0)
		if (!read_row(p, line))
			parser__bad_line(p, "'0xSTART-0xEND SIZE CALLER'");
	return got;
}

static bool begins(const char *line, const char *text UNUSED)
{
	u64 size;

	return read_extent(&line, &size);
}

const struct dump_kind dump_vmallocinfo = {
	"vmallocinfo", ALLOCATOR_VMALLOC,
	begins,	       BIT(FACT_CALL_SITE) | BIT(FACT_SIZE),
	LIVE_FIGURES,  NULL,
	parse,
};
