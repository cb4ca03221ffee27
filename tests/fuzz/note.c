// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The payloads of notes, which compression hides from the other targets. The input is a run of
 * notes, each a byte for its kind, its text and a form feed.
 */
#include "tests/fuzz/fuzz.h"

#define MODULES_START 0xffffffffc0000000ULL
#define CORE_START 0xffffffff81000000ULL

static void apply(struct kernel *kernel, u32 kind, const u8 *payload, size_t size)
{
	AUTO(note_reader__exit) struct note_reader reader = { .note.kind = kind };
	struct error err;

	buffer__put(&reader.note.payload, payload, size);
	buffer__string(&reader.note.payload);
	kernel__note(kernel, &reader.note, &err);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const struct symbol_options options = { 0 };
	const struct env env = { 0 };
	AUTO(strlist__exit) struct strlist warnings = { 0 };
	AUTO(kernel__exit) struct kernel kernel = { 0 };
	struct cursor c = cursor__over(data, size, false);
	struct error err;

	if (kernel__init(&kernel, &env, &options, &err))
		abort();
	while (cursor__left(&c)) {
		u32 kind = NOTE_KALLSYMS + cursor__u8(&c) % 3;
		const u8 *end = memchr(c.at, '\f', cursor__left(&c));
		size_t length = end ? (size_t)(end - c.at) : cursor__left(&c);

		apply(&kernel, kind, cursor__take(&c, length), length);
		cursor__u8(&c);
		kernel__locate(&kernel, MODULES_START + length * 16);
		kernel__locate(&kernel, CORE_START + length * 16);
	}
	kernel__explain(&kernel, &warnings);
	return 0;
}
