// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/export/tracepoints.h"

#include "util/base/parse.h"

#include <ctype.h>

#define KEY_COLUMN "sample_id"
/* PostgreSQL keeps 63 bytes of a name, and a suffix must fit. */
#define LONGEST_NAME 57
#define MOST_FIELDS 500

/* Only what needs no escaping in either database, in the one case that both tell apart. */
static char *plain_name(const char *text)
{
	char *name = xstrndup(*text ? text : "field", LONGEST_NAME);

	for (char *at = name; *at; at++)
		*at = isascii(*at) && isalnum((u8)*at) ? (char)tolower((u8)*at) : '_';
	return name;
}

static enum db_cell_kind kind_of(const struct field *field)
{
	if (field->kind == FIELD_INTEGER)
		return DB_NUMBER;
	if (strstr(field->type, "unsigned") || strchr(field->type, '*'))
		return DB_BYTES;
	return ends_with(field->type, "char") || ends_with(field->type, "char[]") ? DB_TEXT
										  : DB_BYTES;
}

/* A name that is taken, by another field or for another type, gets a number. */
static void add_column(struct db *db, const char *table, const struct field *field,
		       struct strlist *columns)
{
	enum db_cell_kind kind = kind_of(field);
	const char *type = kind == DB_NUMBER ? "bigint"
			   : kind == DB_TEXT ? "text"
					     : db->driver->bytes_type;
	AUTO_FREE char *base = plain_name(field->name);

	for (unsigned int n = 1;; n++) {
		AUTO_FREE char *name = n == 1 ? xstrdup(base) : xasprintf("%s_%u", base, n);
		AUTO_FREE char *known = NULL;

		if (strlist__has(columns, name))
			continue;
		known = db__column_type(db, table, name);
		if (!known)
			db__run(db, "ALTER TABLE %s ADD COLUMN \"%s\" %s", table, name, type);
		if (!known || !strcmp(known, type)) {
			strlist__add(columns, name);
			return;
		}
	}
}

static struct db_table *open_table(struct db *db, const struct format *format)
{
	AUTO_FREE char *event = xasprintf("tp_%s_%s", format->system, format->name);
	AUTO_FREE char *name = plain_name(event);
	AUTO(strlist__exit) struct strlist columns = { 0 };

	if (format->fields.nr > MOST_FIELDS && !db->failed)
		db->failed = error__set(&db->error, "%s:%s has more than %d fields", format->system,
					format->name, MOST_FIELDS);
	db__run(db, "CREATE TABLE IF NOT EXISTS %s (" KEY_COLUMN " %s PRIMARY KEY)", name,
		db->driver->key_type);
	strlist__add(&columns, KEY_COLUMN);
	for (size_t i = 0; i < format->fields.nr && !db->failed; i++)
		add_column(db, name, &format->fields.at[i], &columns);
	return db__table(db, name, &columns);
}

void tracepoint_rows__init(struct tracepoint_rows *rows, struct db *db, const struct evlist *events)
{
	vec__for_each(evsel, events)
		vec__push(&rows->tables,
			  (*evsel)->format && ((*evsel)->attr.sample_type & PERF_SAMPLE_RAW)
				  ? open_table(db, (*evsel)->format)
				  : NULL);
}

void tracepoint_rows__exit(struct tracepoint_rows *rows)
{
	vec__exit(&rows->tables);
}

static u64 integer(const struct field *field, struct cursor c)
{
	bool is_signed = field->is_signed;

	switch (field->size) {
	case sizeof(u8):
		return is_signed ? (u64)(int8_t)cursor__u8(&c) : cursor__u8(&c);
	case sizeof(u16):
		return is_signed ? (u64)(int16_t)cursor__u16(&c) : cursor__u16(&c);
	case sizeof(u32):
		return is_signed ? (u64)(s32)cursor__u32(&c) : cursor__u32(&c);
	default:
		return cursor__u64(&c);
	}
}

/* False if the field is not within the payload. An array of no size takes the rest of that. */
static bool locate(const struct field *field, const struct sample *sample, struct cursor *bytes)
{
	u64 offset = field->offset, size = field->size;

	if (offset + size > sample->raw_size)
		return false;
	if (field->kind == FIELD_DATA_LOC || field->kind == FIELD_REL_LOC) {
		u32 loc = load_u32(sample->raw + offset, sample->swap);

		offset = (loc & 0xffff) + (field->kind == FIELD_REL_LOC ? offset + size : 0);
		size = loc >> 16;
	} else if (!size) {
		size = sample->raw_size - offset;
	}
	if (offset + size > sample->raw_size)
		return false;
	*bytes = cursor__over(sample->raw + offset, size, sample->swap);
	return true;
}

static void put_field(struct db_table *table, const struct field *field,
		      const struct sample *sample)
{
	struct cursor bytes;

	if (!locate(field, sample, &bytes)) {
		db_table__null(table);
	} else if (field->kind == FIELD_INTEGER) {
		u64 value = integer(field, bytes);

		db_table__numbers(table, value);
	} else if (kind_of(field) == DB_TEXT) {
		AUTO_FREE char *text = xstrndup((const char *)bytes.at, cursor__left(&bytes));

		db_table__text(table, text);
	} else {
		db_table__bytes(table, bytes.at, cursor__left(&bytes));
	}
}

void tracepoint_rows__add(const struct tracepoint_rows *rows, u64 sample_id,
			  const struct sample *sample)
{
	struct db_table *table = rows->tables.at[sample->evsel->index];

	if (!table)
		return;
	db_table__numbers(table, sample_id);
	vec__for_each(field, &sample->evsel->format->fields)
		put_field(table, field, sample);
}
