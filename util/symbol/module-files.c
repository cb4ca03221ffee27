// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/symbol/module-files.h"

#include "util/symbol/elf.h"

/* The file's own name serves where .modinfo has none, as in a debug file or before Linux 4.13. */
static void read_name(const struct elf_file *file, char name[MODULE_NAME_SIZE])
{
	GElf_Shdr header;
	Elf_Scn *section = elf_file__section(file, ".modinfo", &header);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	const char *text = data ? data->d_buf : NULL, *from = basename(file->path);
	size_t len = strcspn(from, "."), key = strlen("name=");

	for (size_t at = 0, size; text && at < data->d_size; at += size + 1) {
		size = strnlen(text + at, data->d_size - at);
		if (size > key && !memcmp(text + at, "name=", key)) {
			from = text + at + key;
			len = size - key;
		}
	}
	for (size_t i = 0; i < MIN(len, MODULE_NAME_SIZE - 1); i++)
		name[i] = (char)(from[i] == '-' ? '_' : from[i]);
}

int module_files__add(struct module_files *files, const char *path, struct error *err)
{
	AUTO(elf_file__exit) struct elf_file file = { 0 };

	if (files->nr == MAX_MODULE_FILES)
		return error__set(err, "at most %d files can be named; give --symfs their folder",
				  MAX_MODULE_FILES);
	if (elf_file__open(&file, path, err))
		return -1;
	if (file.header.e_type != ET_REL)
		return error__set(err, "'%s' is not a kernel module; give a kernel to --vmlinux",
				  path);
	files->at[files->nr] = (struct module_file){ path, .build_id = file.build_id };
	read_name(&file, files->at[files->nr++].name);
	return 0;
}

const struct module_file *module_files__find(const struct module_files *files, const char *name,
					     const struct build_id *id)
{
	for (size_t i = 0; i < files->nr; i++) {
		const struct module_file *file =
			&files->at[files->first_wins ? i : files->nr - 1 - i];

		if (!strcmp(file->name, name) && !build_id__contradicts(id, &file->build_id))
			return file;
	}
	return NULL;
}

int module_files__check(const struct module_files *files, const char *name,
			const struct build_id *id, struct error *err)
{
	const struct module_file *any = module_files__find(files, name, &(struct build_id){ 0 });

	if (!any || module_files__find(files, name, id))
		return 0;
	return error__set(err,
			  "'%s' is not used: its build id is %s, and the recorded module's is %s",
			  any->path, build_id__text(&any->build_id).text, build_id__text(id).text);
}
