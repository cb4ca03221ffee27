// SPDX-License-Identifier: GPL-2.0-or-later
/* A tracepoint's format, a NUL and a payload, through the guards and libtraceevent. */
#include "tests/fuzz/fuzz.h"
#include "util/script/trace.h"

static const char *name_odd_addresses(void *ctx UNUSED, u64 *address)
{
	return *address & 1 ? "function" : NULL;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static const u8 zeros[512];
	size_t length = strnlen((const char *)data, size), skip = MIN(length + 1, size);
	AUTO_FREE char *text = xstrndup((const char *)data, length);
	const struct tracing tracing = { .printk = text };
	AUTO(format__exit) struct format format;
	AUTO(trace_printer__delete_p) struct trace_printer *printer = NULL;
	AUTO(buffer__exit) struct buffer out = { 0 };
	struct error err;

	if (format__init(&format, "kmem", text, length, &err))
		return 0;
	printer = trace_printer__new(&tracing, size & 1, name_odd_addresses, NULL);
	trace_printer__spell(printer, &format, data + skip, size - skip, &out);
	trace_printer__spell(printer, &format, zeros, sizeof(zeros), &out);
	return 0;
}
