// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/live/build-ids.h"

#include "util/base/parse.h"
#include "util/data/write-record.h"
#include "util/symbol/build-id.h"

#include <sys/stat.h>

#define KERNEL_NAME "[kernel.kallsyms]"

/* Moves `*offset` past the next record of this type and returns its body, or NULL. */
static const u8 *next_of_type(const struct buffer *records, size_t *offset, u32 type)
{
	while (*offset < records->nr) {
		struct record record = record__at(records->at + *offset, false);

		*offset += record.size;
		if (unlikely(record.type == type))
			return record.body.at;
	}
	return NULL;
}

void mapped_files__exit(struct mapped_files *mapped)
{
	interner__exit(&mapped->files);
}

void mapped_files__note(struct mapped_files *mapped, const struct buffer *records)
{
	AUTO(buffer__exit) struct buffer key = { 0 };
	size_t offset = 0;

	for (const u8 *body; (body = next_of_type(records, &offset, PERF_RECORD_MMAP2));) {
		const struct written_mapping *map = (const void *)body;
		const char *path = (const char *)(map + 1);

		if (!map->inode || path[0] != '/')
			continue;
		key.nr = 0;
		buffer__u64(&key, map->inode);
		buffer__put(&key, path, strlen(path));
		interner__add(&mapped->files, key.at, key.nr);
	}
}

static void add(struct feature_set *features, u16 cpumode, struct build_id id, const char *name)
{
	feature_set__build_id(features, cpumode, id.bytes, id.size, name);
}

void mapped_files__add_build_ids(const struct mapped_files *mapped, struct feature_set *features)
{
	vec__for_each(file, &mapped->files.items) {
		const u64 *inode = file->data;
		const char *path = (const char *)(inode + 1);
		struct stat st;

		if (!stat(path, &st) && S_ISREG(st.st_mode) && st.st_ino == *inode)
			add(features, PERF_RECORD_MISC_USER, build_id__of_file(path), path);
	}
}

void kernel_maps__add_build_ids(const struct buffer *records, struct feature_set *features)
{
	size_t offset = 0;

	add(features, PERF_RECORD_MISC_KERNEL, build_id__of_running_kernel(), KERNEL_NAME);
	for (const u8 *body; (body = next_of_type(records, &offset, PERF_RECORD_MMAP));) {
		const char *name = (const char *)body + offsetof(struct written_mapping, major);
		AUTO_FREE char *module = xstrndup(name + 1, strcspn(name + 1, "]"));

		if (!starts_with(name, KERNEL_NAME))
			add(features, PERF_RECORD_MISC_KERNEL, build_id__of_running_module(module),
			    name);
	}
}
