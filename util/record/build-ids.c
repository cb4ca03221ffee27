// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/record/build-ids.h"

#include "util/data/write-record.h"
#include "util/symbol/build-id.h"

#include <sys/stat.h>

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

void mapped_files__add_build_ids(struct mapped_files *mapped, struct feature_set *features)
{
	while (mapped->identified < mapped->files.items.nr) {
		const u64 *inode = mapped->files.items.at[mapped->identified++].data;
		const char *path = (const char *)(inode + 1);
		struct build_id id;
		struct stat st;

		if (stat(path, &st) || !S_ISREG(st.st_mode) || st.st_ino != *inode)
			continue;
		id = build_id__of_file(path);
		feature_set__build_id(features, PERF_RECORD_MISC_USER, id.bytes, id.size, path);
	}
}
