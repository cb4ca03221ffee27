// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/symbol/build-id.h"

#include "util/base/cursor.h"
#include "util/base/file.h"
#include "util/symbol/elf.h"

#include <ctype.h>

struct build_id build_id__from(const void *bytes, size_t size)
{
	struct build_id id = { .size = (u8)MIN(size, BUILD_ID_MAX) };

	if (id.size)
		memcpy(id.bytes, bytes, id.size);
	return id;
}

bool build_id__equal(const struct build_id *a, const struct build_id *b)
{
	return a->size && b->size && !memcmp(a->bytes, b->bytes, BUILD_ID_MAX);
}

struct build_id_text build_id__text(const struct build_id *id)
{
	struct build_id_text out = { "" };

	for (size_t i = 0; i < id->size; i++)
		snprintf(out.text + 2 * i, 3, "%02x", id->bytes[i]);
	return out;
}

struct build_id build_id__of_notes(const void *notes, size_t size, bool swap)
{
	struct cursor c = cursor__over(notes, size, swap);

	while (cursor__left(&c)) {
		u64 name_size = cursor__u32(&c);
		u64 desc_size = cursor__u32(&c);
		u32 type = cursor__u32(&c);
		const u8 *name = cursor__take(&c, ROUND_UP(name_size, 4));
		const u8 *desc = cursor__take(&c, ROUND_UP(desc_size, 4));

		if (name && desc && type == NT_GNU_BUILD_ID && name_size == 4 &&
		    !memcmp(name, "GNU", 4))
			return build_id__from(desc, desc_size);
	}
	return (struct build_id){ 0 };
}

struct build_id build_id__of_text(const char *hex)
{
	struct build_id id = { 0 };

	for (; id.size < BUILD_ID_MAX && isxdigit((u8)hex[0]) && isxdigit((u8)hex[1]); hex += 2)
		id.bytes[id.size++] = (u8)strtoul((char[]){ hex[0], hex[1], '\0' }, NULL, 16);
	return id;
}

struct build_id build_id__of_notes_file(const char *path)
{
	AUTO(buffer__exit) struct buffer notes = { 0 };
	struct error ignored;

	if (file__read(path, MIB, &notes, &ignored))
		return (struct build_id){ 0 };
	return build_id__of_notes(notes.at, notes.nr, false);
}

struct build_id build_id__of_running_kernel(void)
{
	return build_id__of_notes_file("/sys/kernel/notes");
}

struct build_id build_id__of_running_module(const char *name)
{
	AUTO_FREE char *path = xasprintf("/sys/module/%s/notes/.note.gnu.build-id", name);

	return strchr(name, '/') ? (struct build_id){ 0 } : build_id__of_notes_file(path);
}

struct build_id build_id__of_file(const char *path)
{
	AUTO(elf_file__exit) struct elf_file file = { 0 };
	struct error ignored;

	return elf_file__open(&file, path, &ignored) ? (struct build_id){ 0 } : file.build_id;
}
