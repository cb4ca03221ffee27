// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/export/db.h"

#include "util/base/text.h"

#define MOST_WAITING MIB

struct db *db__new(const struct db_driver *driver, void *connection, char *name)
{
	return xmemdup(&(struct db){ driver, connection, name }, sizeof(struct db));
}

static void drop_rows(struct db_table *table)
{
	vec__exit(&table->cells);
	vec__exit(&table->data);
}

void db__delete(struct db *db)
{
	db->driver->close(db);
	vec__for_each(table, &db->tables) {
		drop_rows(*table);
		free((*table)->name);
		free((*table)->columns);
		free(*table);
	}
	vec__exit(&db->tables);
	free(db->name);
	free(db);
}

static char *ask(struct db *db, const char *sql)
{
	char *value = NULL;

	db->failed = db->failed || db->driver->run(db, sql, &value, &db->error);
	return value;
}

void db__run(struct db *db, const char *fmt, ...)
{
	AUTO_FREE char *sql = NULL;
	va_list args;

	va_start(args, fmt);
	sql = xvasprintf(fmt, args);
	va_end(args);
	free(ask(db, sql));
}

u64 db__number(struct db *db, const char *fmt, ...)
{
	AUTO_FREE char *sql = NULL;
	AUTO_FREE char *value = NULL;
	va_list args;

	va_start(args, fmt);
	sql = xvasprintf(fmt, args);
	va_end(args);
	value = ask(db, sql);
	return value ? strtoull(value, NULL, 10) : 0;
}

char *sql__fill(const char *sql, const char *mark, const char *text)
{
	struct buffer out = { 0 };

	for (const char *at; (at = strstr(sql, mark)); sql = at + strlen(mark))
		buffer__printf(&out, "%.*s%s", (int)(at - sql), sql, text);
	buffer__printf(&out, "%s", sql);
	return buffer__string(&out);
}

char *db__column_type(struct db *db, const char *table, const char *column)
{
	AUTO_FREE char *of_table = sql__fill(db->driver->type_query, "$TABLE", table);
	AUTO_FREE char *sql = sql__fill(of_table, "$COLUMN", column);

	return ask(db, sql);
}

struct db_table *db__table(struct db *db, const char *name, const struct strlist *columns)
{
	AUTO_FREE char *list = strlist__join(columns, "\", \"");
	struct db_table *table = xmalloc(sizeof(*table));

	*table = (struct db_table){ db, xstrdup(name), xasprintf("\"%s\"", list), columns->nr };
	vec__push(&db->tables, table);
	return table;
}

static void flush(struct db *db)
{
	vec__for_each(each, &db->tables) {
		struct db_table *table = *each;

		if (table->cells.nr)
			db->failed = db->failed || db->driver->insert(db, table, &db->error);
		/* Only busy tables keep their memory, of which there can be few. */
		if (table->cells.nr < table->cells.room / 4 ||
		    table->data.nr < table->data.room / 4)
			drop_rows(table);
		table->cells.nr = table->data.nr = 0;
	}
	db->waiting = 0;
}

void db__relieve(struct db *db)
{
	if (db->waiting >= MOST_WAITING)
		flush(db);
}

int db__check(const struct db *db, struct error *err)
{
	return db->failed ? error__set(err, "cannot export to %s: %s", db->name, db->error.text)
			  : 0;
}

int db__commit(struct db *db, struct error *err)
{
	flush(db);
	db__run(db, "COMMIT");
	return db__check(db, err);
}

static void put(struct db_table *table, struct db_cell cell)
{
	vec__push(&table->cells, cell);
	table->db->waiting += sizeof(cell) + cell.size;
}

void db_table__put_numbers(struct db_table *table, const u64 *values, size_t count)
{
	for (size_t i = 0; i < count; i++)
		put(table, (struct db_cell){ (s64)values[i], 0, DB_NUMBER });
}

void db_table__null(struct db_table *table)
{
	put(table, (struct db_cell){ .kind = DB_NULL });
}

/* The start of the text that is valid UTF-8. */
static size_t valid_length(const char *text)
{
	size_t length = 0, step = 1;
	u32 code;

	for (; text[length] && step; length += step)
		step = (u8)text[length] < 0x80 ? 1 : text__utf8(text + length, &code);
	return length;
}

void db_table__text(struct db_table *table, const char *text)
{
	size_t start = table->data.nr;

	if (!text) {
		db_table__null(table);
		return;
	}
	vec__reserve(&table->data, 1);
	while (*text) {
		size_t length = valid_length(text);

		buffer__put(&table->data, text, length);
		text += length;
		if (*text)
			buffer__printf(&table->data, "\\x%02x", (u8)*text++);
	}
	put(table, (struct db_cell){ (s64)start, (u32)(table->data.nr - start), DB_TEXT });
}

void db_table__bytes(struct db_table *table, const void *data, size_t size)
{
	put(table, (struct db_cell){ (s64)table->data.nr, (u32)size, DB_BYTES });
	vec__reserve(&table->data, 1);
	buffer__put(&table->data, data, size);
}
