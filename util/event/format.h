// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A tracepoint's format: its name, id and fields. The print format is only
 * kept, so one that nobody can parse costs no field.
 */
#pragma once

#include "util/base/cursor.h"
#include "util/base/error.h"
#include "util/base/vec.h"

enum field_kind {
	FIELD_INTEGER, /* 1, 2, 4 or 8 bytes */
	FIELD_ARRAY,
	FIELD_DATA_LOC, /* a u32 that locates the data from the payload's start */
	FIELD_REL_LOC,	/* the same, from the field's end */
};

struct field {
	char *name;
	char *type;
	u32 offset;
	u32 size;
	u32 count; /* of an array's elements; 0 if the format gives no number */
	enum field_kind kind;
	bool is_signed;
};

struct format {
	char *system;
	char *name;
	u64 id;
	char *text;
	const char *print; /* within `text`, after "print fmt:"; "" if there is none */
	VEC(struct field) fields;
};

/* The text need not end with a NUL. */
int format__init(struct format *format, const char *system, const void *text, size_t size,
		 struct error *err);
void format__exit(struct format *format);
const struct field *format__field(const struct format *format, const char *name);

/* A value that no real field has, for `absent`. */
#define FIELD_ABSENT BIT(63)

/* An integer field that a handler wants. A NULL name ends a list. */
struct field_spec {
	const char *name;
	bool optional;
	bool force_signed; /* all ones at the field's width reads as -1 */
	u64 absent;	   /* the value of an optional field that this kernel lacks */
};

/* A spec compiled against a format, so that reading takes a load and at most a few operations. */
struct field_reader {
	u32 offset;
	u8 shift;
	bool is_plain; /* 8 bytes in this machine's order, as addresses and sizes mostly are */
	u64 mask;
	u64 sign;
	u64 bias;
};

/* Raises *payload_size to what the field needs. */
int field_reader__init(struct field_reader *reader, const struct format *format,
		       const struct field_spec *spec, bool swap, u32 *payload_size,
		       struct error *err);

/* Loads 8 bytes whatever the width: see CHUNK_SLACK. */
static inline u64 field_reader__get(const struct field_reader *reader, const u8 *payload, bool swap)
{
	u64 bits;

	if (likely(reader->is_plain))
		return load_u64(payload + reader->offset, false);
	bits = (load_u64(payload + reader->offset, swap) >> reader->shift) & reader->mask;
	return (bits ^ reader->sign) + reader->bias;
}
