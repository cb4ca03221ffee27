// SPDX-License-Identifier: GPL-2.0-or-later
/* The text of a tracepoint's format, and the names of its flags. */
#include "tests/fuzz/fuzz.h"
#include "util/event/flags.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	AUTO(format__exit) struct format format;
	struct error err;

	if (format__init(&format, "kmem", data, size, &err))
		return 0;
	vec__for_each(field, &format.fields) {
		AUTO(flag_names__exit) struct flag_names names = { 0 };
		struct field_spec spec = { field->name };
		struct field_reader reader;
		u32 payload_size = 0;

		field_reader__init(&reader, &format, &spec, size & 1, &payload_size, &err);
		flag_names__read(&names, &format, field->name);
		free(flag_names__spell(&names, size * size));
	}
	return 0;
}
