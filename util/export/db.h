/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One transaction that adds rows to a database of any kind. Rows wait in memory until
 * db__relieve() finds enough of them. The first failure sticks, and makes later calls do nothing.
 */
#pragma once

#include "util/base/buffer.h"
#include "util/base/error.h"
#include "util/base/strlist.h"

enum db_cell_kind {
	DB_NULL,
	DB_NUMBER,
	DB_TEXT, /* valid UTF-8 */
	DB_BYTES,
};

struct db_cell {
	s64 value; /* the number, or an offset in the table's `data` */
	u32 size;
	enum db_cell_kind kind;
};

struct db_table {
	struct db *db;
	char *name;
	char *columns; /* quoted, between commas */
	size_t nr_columns;
	u64 last_id; /* see db_table__new_id() */
	VEC(struct db_cell) cells;
	struct buffer data;
	void *prepared[2]; /* for the driver */
};

struct db_driver {
	const char *key_type;
	const char *bytes_type;
	const char *hex_call; /* the start of a call that spells its last argument in hexadecimal */
	/* A query for the type of a column, with $TABLE and $COLUMN to be filled in. */
	const char *type_query;
	/* Stores a copy of the first value that the statement yields, if it yields one. */
	int (*run)(struct db *db, const char *sql, char **value, struct error *err);
	/* Writes the rows that wait. */
	int (*insert)(struct db *db, struct db_table *table, struct error *err);
	/* Undoes whatever was not committed, and closes the connection. */
	void (*close)(struct db *db);
};

struct db {
	const struct db_driver *driver;
	void *connection;
	char *name; /* for messages */
	VEC(struct db_table *) tables;
	size_t waiting; /* bytes */
	bool failed;
	struct error error;
};

/* Each begins the transaction, after any other export to that database has ended. */
struct db *db__open_sqlite(const char *path, struct error *err);
struct db *db__open_postgres(const char *conninfo, struct error *err);
/* For those two. Takes over the name. */
struct db *db__new(const struct db_driver *driver, void *connection, char *name);
void db__delete(struct db *db);
DEFINE_AUTO(struct db, db__delete)

/* Text from a recording must never be part of a statement. */
void db__run(struct db *db, const char *fmt, ...) PRINTF(2, 3);
/* The query's first value as a number; 0 if there is none. */
u64 db__number(struct db *db, const char *fmt, ...) PRINTF(2, 3);
/* NULL if there is no such column. The caller frees it. */
char *db__column_type(struct db *db, const char *table, const char *column);

/* A way to add rows to these columns of a table that exists. The database owns it. */
struct db_table *db__table(struct db *db, const char *name, const struct strlist *columns);

/* Call these only between rows. */
void db__relieve(struct db *db);
int db__commit(struct db *db, struct error *err);
/* Reports the failure, if there was one. */
int db__check(const struct db *db, struct error *err);

/* A row is a value for each column in turn. Numbers from 2^63 up are stored as negative ones. */
void db_table__put_numbers(struct db_table *table, const u64 *values, size_t count);
#define db_table__numbers(table, ...)                                                              \
	db_table__put_numbers(table, (const u64[]){ __VA_ARGS__ },                                 \
			      sizeof((const u64[]){ __VA_ARGS__ }) / sizeof(u64))
void db_table__null(struct db_table *table);
/* NULL is NULL. A byte that is not UTF-8 is stored as \xNN. */
void db_table__text(struct db_table *table, const char *text);
void db_table__bytes(struct db_table *table, const void *data, size_t size);

static inline u64 db_table__new_id(struct db_table *table)
{
	return ++table->last_id;
}

/* A copy of the statement with each `mark` replaced. The caller frees it. */
char *sql__fill(const char *sql, const char *mark, const char *text);
