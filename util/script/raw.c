// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/script/raw.h"

#include "util/base/parse.h"
#include "util/script/payload.h"

void raw_fields__init(struct raw_fields *raw, const struct format *format)
{
	*raw = (struct raw_fields){ format };
	for (size_t i = 0; i < MIN(format->fields.nr, MAX_SHOWN_FIELDS); i++)
		flag_names__read(vec__add(&raw->flags), format, format->fields.at[i].name);
}

void raw_fields__exit(struct raw_fields *raw)
{
	vec__for_each(names, &raw->flags)
		flag_names__exit(names);
	vec__exit(&raw->flags);
}

static void spell_integer(const struct field *field, const struct flag_names *names, u64 value,
			  struct buffer *out)
{
	AUTO_FREE char *flags = names->nr ? flag_names__spell(names, value) : NULL;
	u64 sign = BIT(8 * field->size - 1);

	if (flags)
		buffer__printf(out, "%s", flags);
	else if (strchr(field->type, '*') || !strcmp(field->type, "unsigned long"))
		buffer__printf(out, "0x%llx", value);
	else if (field->is_signed)
		buffer__printf(out, "%lld", (s64)((value ^ sign) - sign));
	else
		buffer__printf(out, "%llu", value);
}

static void spell_array(const struct field *field, struct cursor bytes, struct buffer *out)
{
	u32 size = field->count ? field->size / field->count : 1;

	if (strstr(field->type, "char") && !strstr(field->type, "unsigned") && size == 1) {
		buffer__put(out, bytes.at, strnlen((const char *)bytes.at, cursor__left(&bytes)));
		return;
	}
	if (size > sizeof(u64) || !powerof2(size))
		size = 1;
	buffer__put(out, "{", 1);
	for (const char *comma = ""; cursor__left(&bytes); comma = ",")
		buffer__printf(out, "%s0x%llx", comma, payload__integer(&bytes, size));
	buffer__put(out, "}", 1);
}

void raw_fields__spell(const struct raw_fields *raw, struct cursor payload, struct buffer *out)
{
	const char *space = "";

	for (size_t i = 0; i < raw->flags.nr; i++) {
		const struct field *field = &raw->format->fields.at[i];
		struct cursor bytes = payload__bytes(payload, field);

		if (starts_with(field->name, "common_"))
			continue;
		buffer__printf(out, "%s%s=", space, field->name);
		space = " ";
		if (bytes.overrun)
			buffer__put(out, "?", 1);
		else if (field->kind == FIELD_INTEGER)
			spell_integer(field, &raw->flags.at[i],
				      payload__integer(&bytes, field->size), out);
		else
			spell_array(field, bytes, out);
	}
}
