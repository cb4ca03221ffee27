// SPDX-License-Identifier: GPL-2.0-or-later
/* What the line table says of one copy of a function. */
#include "util/probe/points.h"

void statements__exit(struct statements *statements)
{
	vec__exit(statements);
}

static u64 row_address(Dwarf_Lines *rows, size_t index)
{
	Dwarf_Addr address = 0;

	dwarf_lineaddr(dwarf_onesrcline(rows, index), &address);
	return address;
}

static void add_rows(struct statements *statements, Dwarf_Die *unit, Dwarf_Die *function, u64 start,
		     u64 end)
{
	const char *file = die__file(function, DW_AT_decl_file);
	size_t count, low = 0;
	Dwarf_Lines *rows;

	if (dwarf_getsrclines(unit, &rows, &count))
		return;
	for (size_t high = count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (row_address(rows, middle) < start)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < count && row_address(rows, low) < end; low++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, low);
		bool begins, ends;
		int line;

		if (!dwarf_linebeginstatement(row, &begins) && begins &&
		    !dwarf_lineendsequence(row, &ends) && !ends && !dwarf_lineno(row, &line) &&
		    !strcmp(dwarf_linesrc(row, NULL, NULL) ?: "", file))
			vec__push(statements, (struct statement){ line, row_address(rows, low) });
	}
}

/* A line that only calls an inlined function may have no row of its own. */
static void add_calls(struct statements *statements, Dwarf_Die *scope, const char *file, int depth)
{
	die__for_each_child(child, scope) {
		int tag = dwarf_tag(&child), line = (int)die__number(&child, DW_AT_call_line, 0);
		bool known = false;

		if (tag == DW_TAG_lexical_block && depth < MAX_SCOPES)
			add_calls(statements, &child, file, depth + 1);
		if (tag != DW_TAG_inlined_subroutine || !die__entry(&child) ||
		    strcmp(die__file(&child, DW_AT_call_file), file) != 0)
			continue;
		vec__for_each(statement, statements)
			known |= statement->line == line;
		if (!known)
			vec__push(statements, (struct statement){ line, die__entry(&child) });
	}
}

/* The rows of functions that were inlined here are not this one's. */
static void drop_inlined(struct statements *own, Dwarf_Die *scope, const char *file, u64 first,
			 int depth)
{
	die__for_each_child(child, scope) {
		int tag = dwarf_tag(&child);
		u64 start = die__number(&child, DW_AT_decl_line, 0);

		if ((tag != DW_TAG_lexical_block && tag != DW_TAG_inlined_subroutine) ||
		    depth == MAX_SCOPES)
			continue;
		drop_inlined(own, &child, file, first, depth + 1);
		if (start <= first || strcmp(die__file(&child, DW_AT_decl_file), file) != 0)
			continue;
		vec__for_each(statement, own)
			if ((u64)statement->line >= start)
				statement->line = 0;
	}
}

void point__statements(struct point *point, struct statements *statements)
{
	AUTO(statements__exit) struct statements own = { 0 };
	Dwarf_Die *function = scopes__function(&point->scopes), *unit = &point->scopes.unit;
	const char *file = die__file(function, DW_AT_decl_file);
	u64 first = die__number(function, DW_AT_decl_line, 1);
	Dwarf_Addr base, start, end;

	/* An inlined copy's entry may lie outside its ranges. */
	add_rows(&own, unit, function, point->address, point->address + 1);
	for (ptrdiff_t at = 0; (at = dwarf_ranges(function, at, &base, &start, &end)) > 0;)
		add_rows(&own, unit, function, start, end);
	add_calls(&own, function, file, 0);
	drop_inlined(&own, function, file, first, 0);
	vec__push(statements, (struct statement){ (int)first, point->address });
	vec__for_each(statement, &own)
		if ((u64)statement->line > first)
			vec__push(statements, *statement);
}

/* The one operation of an attribute that holds throughout the function, or NULL. */
static const Dwarf_Op *only_operation(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;

	return !dwarf_getlocation(dwarf_attr(die, name, &attribute), &ops, &count) && count == 1
		       ? ops
		       : NULL;
}

void point__skip_prologue(struct point *point)
{
	Dwarf_Die *function = scopes__function(&point->scopes);
	AUTO_FREE Dwarf_Addr *ends = NULL;
	const Dwarf_Op *base;
	bool in_frame = false;

	if (!function || !point->is_entry)
		return;
	base = only_operation(function, DW_AT_frame_base);
	die__for_each_child(child, function) {
		const Dwarf_Op *op = only_operation(&child, DW_AT_location);

		/* What lies above the frame's address was put there by the caller. */
		if (dwarf_tag(&child) == DW_TAG_formal_parameter && op && op->atom == DW_OP_fbreg)
			in_frame |=
				(s64)op->number < 0 || !base || base->atom != DW_OP_call_frame_cfa;
	}
	if (in_frame && dwarf_entry_breakpoints(function, &ends) > 0 && ends[0] != point->address) {
		point->address = ends[0];
		point->is_entry = false;
	}
}
