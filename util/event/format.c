// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/event/format.h"

#include "util/base/parse.h"
#include "util/event/record.h"

#include <ctype.h>

#define PRINT_LABEL "\nprint fmt:"

void format__exit(struct format *format)
{
	vec__for_each(field, &format->fields) {
		free(field->name);
		free(field->type);
	}
	vec__exit(&format->fields);
	free(format->system);
	free(format->name);
	free(format->text);
	*format = (struct format){ 0 };
}

static bool number_after(const char *line, const char *label, u64 *value)
{
	const char *at = strstr(line, label);

	if (!at)
		return false;
	at += strlen(label);
	at += strspn(at, " ");
	return scan_u64(&at, 10, value);
}

static enum field_kind kind_of(const char *type, bool has_brackets, u64 size)
{
	if (size == sizeof(u32) && starts_with(type, "__data_loc"))
		return FIELD_DATA_LOC;
	if (size == sizeof(u32) && starts_with(type, "__rel_loc"))
		return FIELD_REL_LOC;
	return !has_brackets && size && size <= 8 && powerof2(size) ? FIELD_INTEGER : FIELD_ARRAY;
}

static u32 element_count(const char *brackets, u64 size)
{
	const char *at = brackets ? brackets + 1 : "";
	u64 count;

	return scan_u64(&at, 10, &count) && *at == ']' && count <= size ? (u32)count : 0;
}

/* "unsigned long ptr;\toffset:16;\tsize:8;\tsigned:0;" */
static bool parse_field(struct format *format, char *line)
{
	char *end = strchr(line, ';'), *name, *brackets = NULL;
	u64 offset, size, is_signed = 0;
	struct field *field;

	if (!end || !number_after(end, "offset:", &offset) || !number_after(end, "size:", &size) ||
	    offset > RECORD_MAX_SIZE || size > RECORD_MAX_SIZE)
		return false;
	number_after(end, "signed:", &is_signed);
	*end = '\0';
	if (ends_with(line, "]") && (brackets = strrchr(line, '[')))
		end = brackets;
	for (name = end; name > line && (isalnum((u8)name[-1]) || name[-1] == '_');)
		name--;
	field = vec__add(&format->fields);
	field->name = xstrndup(name, (size_t)(end - name));
	while (name > line && name[-1] == ' ')
		name--;
	field->type = xstrndup(line, (size_t)(name - line));
	field->offset = (u32)offset;
	field->size = (u32)size;
	field->count = element_count(brackets, size);
	field->kind = kind_of(field->type, brackets, size);
	field->is_signed = is_signed;
	return true;
}

int format__init(struct format *format, const char *system, const void *text, size_t size,
		 struct error *err)
{
	AUTO_FREE char *head = NULL;
	bool has_id = false;
	char *line, *rest;
	u64 number = 0;

	*format = (struct format){ .system = xstrdup(system), .text = xstrndup(text, size) };
	rest = strstr(format->text, PRINT_LABEL);
	format->print = rest ? rest + strlen(PRINT_LABEL) : "";
	head = xstrndup(format->text, rest ? (size_t)(rest - format->text) : size);
	rest = head;
	while ((line = strsep(&rest, "\n"))) {
		number++;
		line += strspn(line, " \t");
		if (starts_with(line, "name: ") && !format->name)
			format->name = xstrdup(line + strlen("name: "));
		else if (starts_with(line, "ID:"))
			has_id = number_after(line, "ID:", &format->id);
		else if (starts_with(line, "field:") &&
			 !parse_field(format, line + strlen("field:")))
			return error__set(err, "line %llu of the format of %s:%s is not a field",
					  number, system, format->name ? format->name : "?");
	}
	if (!format->name || !has_id)
		return error__set(err, "a format in the group '%s' has no name or id", system);
	return 0;
}

const struct field *format__field(const struct format *format, const char *name)
{
	vec__for_each(field, &format->fields)
		if (!strcmp(field->name, name))
			return field;
	return NULL;
}

int field_reader__init(struct field_reader *reader, const struct format *format,
		       const struct field_spec *spec, bool swap, u32 *payload_size,
		       struct error *err)
{
	const struct field *field = format__field(format, spec->name);
	u32 unused_bits;

	*reader = (struct field_reader){ .bias = spec->absent };
	if (field && field->kind != FIELD_INTEGER && field->kind != FIELD_DATA_LOC)
		field = NULL;
	if (!field && spec->optional)
		return 0;
	if (!field)
		return error__set(err,
				  "the event %s:%s has no integer field '%s'; record it again, on "
				  "a kernel that has one",
				  format->system, format->name, spec->name);
	unused_bits = 64 - 8 * field->size;
	reader->offset = field->offset;
	reader->shift = HOST_BIG_ENDIAN != swap ? (u8)unused_bits : 0;
	reader->is_plain = !unused_bits && !swap;
	reader->mask = UINT64_MAX >> unused_bits;
	reader->sign = field->is_signed || spec->force_signed ? BIT(63 - unused_bits) : 0;
	reader->bias = -reader->sign;
	*payload_size = MAX(*payload_size, field->offset + field->size);
	return 0;
}
