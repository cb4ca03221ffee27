// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/kmem/keys.h"

#include "util/kmem/callers.h"

u64 key__value(const struct key *key, struct key_context *ctx, const u64 *facts)
{
	return key->value ? key->value(ctx, facts) : facts[__builtin_ctzll(key->facts)];
}

static size_t nr_columns(const struct key *key)
{
	size_t count = 0;

	while (count < MAX_KEY_COLUMNS && key->columns[count].name)
		count++;
	return count;
}

void key__add_columns(const struct key *key, struct table *table)
{
	for (size_t i = 0; i < nr_columns(key); i++)
		table__add_column(table, key->columns[i].name, key->columns[i].type);
}

union cell *key__show(const struct key *key, struct key_context *ctx, u64 value,
		      struct table *table, union cell *cells)
{
	if (key->show)
		key->show(ctx, value, table, cells);
	else
		cells->address = value;
	return cells + nr_columns(key);
}

static void show_frame(struct key_context *ctx, u64 value, struct table *table, union cell *cells)
{
	const struct frame *frame = stacks__frame(ctx->stacks, (u32)value);

	cells[0].number = value ? (s64)frame->address : CELL_UNKNOWN;
	cells[1].text = table__text(table, frame->function);
	cells[2].number = frame->function ? (s64)frame->offset : CELL_UNKNOWN;
	cells[3].text = table__text(table, frame->module);
}

static u64 page_caller(struct key_context *ctx, const u64 *facts)
{
	return callers__outside_page_allocator(ctx->stacks, (u32)facts[FACT_STACK]);
}

static void show_migratetype(struct key_context *ctx UNUSED, u64 value, struct table *table UNUSED,
			     union cell *cells)
{
	static const char *const names[] = { "Unmovable", "Movable", "Reclaimable", "Reserved",
					     "CMA/Isolated" };

	cells[0].text = value < ARRAY_SIZE(names) ? names[value] : NULL;
	cells[1].number = cells[0].text ? (s64)value : CELL_UNKNOWN;
}

static void show_gfp(struct key_context *ctx, u64 value, struct table *table, union cell *cells)
{
	AUTO_FREE char *names = flag_names__spell(&ctx->gfp, value);

	cells[0].text = table__text(table, names);
	cells[1].address = value;
}

#define FRAME_COLUMNS                                                                              \
	{                                                                                          \
		{ "address", COL_ADDRESS }, { "function", COL_TEXT }, { "offset", COL_ID },        \
		{                                                                                  \
			"module", COL_TEXT                                                         \
		}                                                                                  \
	}

const struct key key_call_site = { BIT(FACT_CALL_SITE), NULL, show_frame, FRAME_COLUMNS };
const struct key key_page_caller = { BIT(FACT_STACK), page_caller, show_frame, FRAME_COLUMNS };
const struct key key_pointer = { BIT(FACT_ADDRESS), .columns = { { "ptr", COL_ADDRESS } } };
const struct key key_pfn = { BIT(FACT_ADDRESS), .columns = { { "pfn", COL_ID } } };
const struct key key_order = { BIT(FACT_ORDER), .columns = { { "order", COL_ID } } };
const struct key key_migratetype = { BIT(FACT_MIGRATETYPE),
				     NULL,
				     show_migratetype,
				     { { "migratetype", COL_TEXT },
				       { "migratetype_id", COL_ID } } };
const struct key key_gfp = {
	BIT(FACT_GFP), NULL, show_gfp, { { "gfp", COL_TEXT }, { "gfp_flags", COL_ADDRESS } }
};
