// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/ledger/grouping.h"

void grouping__exit(struct grouping *grouping)
{
	interner__exit(&grouping->values);
	vec__exit(&grouping->rows);
	arena__exit(&grouping->memory);
}

struct row *grouping__intern(struct grouping *grouping, const u64 *values, size_t count)
{
	u32 id = interner__add(&grouping->values, values, count * sizeof(*values));

	if (id > grouping->rows.nr) {
		struct row *row = arena__alloc(&grouping->memory, sizeof(*row));

		row->id = id;
		vec__push(&grouping->rows, row);
	}
	return grouping->rows.at[id - 1];
}

struct row *grouping__row(struct grouping *grouping, struct key_context *ctx, const u64 *facts)
{
	u64 values[MAX_KEYS];

	for (size_t i = 0; i < grouping->nr_keys; i++)
		values[i] = key__value(grouping->keys[i], ctx, facts);
	return grouping__intern(grouping, values, grouping->nr_keys);
}

const u64 *grouping__values(const struct grouping *grouping, const struct row *row)
{
	return interner__data(&grouping->values, row->id);
}

void grouping__add_columns(const struct grouping *grouping, struct table *table)
{
	for (size_t i = 0; i < grouping->nr_keys; i++)
		key__add_columns(grouping->keys[i], table);
}

union cell *grouping__show(const struct grouping *grouping, struct key_context *ctx,
			   const struct row *row, struct table *table, union cell *cells)
{
	const u64 *values = grouping__values(grouping, row);

	for (size_t i = 0; i < grouping->nr_keys; i++)
		cells = key__show(grouping->keys[i], ctx, values[i], table, cells);
	return cells;
}
