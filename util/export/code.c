// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/export/code.h"

void code_rows__exit(struct code_rows *rows)
{
	interner__exit(&rows->dsos);
	interner__exit(&rows->symbols);
	interner__exit(&rows->paths);
}

/* Finds the id of a key's row. True if that is yet to be written. */
static bool is_new(struct interner *known, struct db_table *table, const u64 *key, size_t size,
		   u64 *id)
{
	size_t count = known->items.nr;

	*id = table->last_id - count + interner__add(known, key, size);
	table->last_id = MAX(table->last_id, *id);
	return known->items.nr > count;
}

static struct build_id build_id_of(const struct code_rows *rows, const struct place *place)
{
	struct session *session = rows->session;
	const struct module_load *load;

	if (place->file)
		return place->file->build_id;
	load = stacks__frame(&session->stacks, session__frame(session, place->address))->load;
	if (load)
		return load->build_id;
	return strcmp(place->dso, CORE_MAP_NAME) ? (struct build_id){ 0 }
						 : session->kernel.build_id;
}

static u64 dso_id(struct code_rows *rows, const struct place *place)
{
	struct db_table *table = rows->schema->tables[TABLE_DSOS];
	u64 key[] = { (uintptr_t)place->dso, (uintptr_t)place->file }, id;

	if (is_new(&rows->dsos, table, key, sizeof(key), &id)) {
		struct build_id build_id = build_id_of(rows, place);

		db_table__numbers(table, id, rows->schema->machine);
		db_table__text(table, place->dso_short);
		db_table__text(table, place->dso);
		db_table__text(table, build_id__text(&build_id).text);
	}
	return id;
}

static u64 symbol_id(struct code_rows *rows, const struct place *place, u64 dso)
{
	static const u8 elf_bindings[] = {
		[BINDING_LOCAL] = 0, [BINDING_GLOBAL] = 1, [BINDING_WEAK] = 2
	};
	struct db_table *table = rows->schema->tables[TABLE_SYMBOLS];
	u64 start = place->symbol ? place->dso_address - place->offset : 0;
	u64 key[] = { dso, (uintptr_t)place->symbol, start }, id;

	if (is_new(&rows->symbols, table, key, sizeof(key), &id)) {
		const struct symbol *entry =
			place->symbol && !place->file
				? kernel__locate(&rows->session->kernel, place->address).entry
				: place->entry;

		db_table__numbers(table, id, dso, start, entry ? start + entry->size : start,
				  entry ? elf_bindings[entry->binding] : 0);
		db_table__text(table, place->symbol ?: "unknown");
	}
	return id;
}

struct code_ids code_rows__ids(struct code_rows *rows, const struct place *place)
{
	u64 dso = place->dso ? dso_id(rows, place) : 0;

	return (struct code_ids){ dso, dso ? symbol_id(rows, place, dso) : 0 };
}

static u64 node_id(struct code_rows *rows, u64 parent, const struct place *place)
{
	struct db_table *table = rows->schema->tables[TABLE_CALL_PATHS];
	u64 key[] = { parent, place->address, (uintptr_t)place->symbol, (uintptr_t)place->dso }, id;

	if (is_new(&rows->paths, table, key, sizeof(key), &id)) {
		u64 symbol = code_rows__ids(rows, place).symbol;

		db_table__numbers(table, id, parent, symbol, place->address);
	}
	return id;
}

u64 code_rows__path(struct code_rows *rows, struct call_chain chain)
{
	u64 id = chain.depth ? node_id(rows, 0, &(struct place){ 0 }) : 0;

	for (size_t i = chain.depth; i--;)
		id = node_id(rows, id, &chain.at[i]);
	return id;
}
