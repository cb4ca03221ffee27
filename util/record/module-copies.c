// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/record/module-copies.h"

#include "util/base/cursor.h"

#include <bpf/libbpf.h>
#include <elf.h>

DECLARE_BPF_IMAGE(modules);

/* The largest modules have some 4 MB of symbols. */
#define LARGEST_RING (8 * MIB)
#define MEMORY_FRACTION 512

static struct module_copy *copy_at(struct module_copies *copies, u64 time)
{
	struct module_copy *copy;

	vec__for_each(known, &copies->all)
		if (known->summary.head.time == time)
			return known;
	copy = vec__add(&copies->all);
	copy->summary.head.time = time;
	return copy;
}

static int take_message(void *ctx, void *data, size_t size UNUSED)
{
	const struct module_piece *piece = data;
	struct module_copy *copy = copy_at(ctx, piece->head.time);

	if (piece->head.kind < MODULE_LOADED)
		buffer__put(&copy->tables[piece->head.kind], piece->data, piece->head.size);
	else
		memcpy(&copy->summary, data, sizeof(copy->summary));
	return 0;
}

static int attach(struct module_copies *copies, struct error *err)
{
	struct bpf_map *messages = bpf_object__find_map_by_name(copies->object, "messages");
	u64 page = (u64)getpagesize(), size = LARGEST_RING;
	struct bpf_program *program;

	while (size > MAX((u64)sysconf(_SC_PHYS_PAGES) * page / MEMORY_FRACTION, page))
		size /= 2;
	bpf_map__set_max_entries(messages, (u32)size);
	if (bpf_image__load(copies->object, err))
		return -1;
	copies->ring = ring_buffer__new(bpf_map__fd(messages), take_message, copies, NULL);
	if (!copies->ring)
		return error__sys(err, "cannot map a BPF ring");
	bpf_object__for_each_program(program, copies->object)
	{
		struct bpf_link *link = bpf_program__attach(program);

		if (!link)
			return error__sys(err,
					  "cannot attach a BPF program to the module tracepoints");
		vec__push(&copies->links, link);
	}
	return 0;
}

int module_copies__open(struct module_copies *copies, struct error *err)
{
	if (sizeof(long) != sizeof(u64))
		return error__set(err, "the BPF programs are for 64-bit kernels");
	copies->object = bpf_image__open(modules, err);
	if (copies->object && !attach(copies, err))
		return 0;
	module_copies__exit(copies);
	return -1;
}

void module_copies__exit(struct module_copies *copies)
{
	vec__for_each(link, &copies->links)
		bpf_link__destroy(*link);
	vec__exit(&copies->links);
	ring_buffer__free(steal(copies->ring));
	bpf_object__close(steal(copies->object));
	module_copies__forget(copies, UINT64_MAX);
	vec__exit(&copies->all);
}

void module_copies__poll(struct module_copies *copies)
{
	if (copies->ring)
		ring_buffer__consume(copies->ring);
}

void module_copies__forget(struct module_copies *copies, u64 time)
{
	size_t kept = 0;

	vec__for_each(copy, &copies->all) {
		if (copy->summary.head.time > time && copy->summary.head.kind != MODULE_STARTED) {
			copies->all.at[kept++] = *copy;
			continue;
		}
		buffer__exit(&copy->tables[MODULE_SYMBOLS]);
		buffer__exit(&copy->tables[MODULE_STRINGS]);
	}
	copies->all.nr = kept;
}

bool module_copy__is_whole(const struct module_copy *copy)
{
	return copy->summary.head.kind == MODULE_LOADED &&
	       copy->tables[MODULE_SYMBOLS].nr + copy->tables[MODULE_STRINGS].nr ==
		       copy->summary.table_bytes;
}

struct build_id module_copy__build_id(const struct module_copy *copy)
{
	struct build_id id = { 0 };

	for (size_t i = 0; i < MODULE_NOTES && !id.size; i++)
		id = build_id__of_notes(copy->summary.notes[i], MODULE_NOTE_SIZE, false);
	return id;
}

static bool holds(struct module_text text, u64 address)
{
	return address - text.start < text.size;
}

static void put_span(struct buffer *out, const char *key, struct module_text text)
{
	if (text.size)
		buffer__printf(out, "%s %llx %llx\n", key, text.start, text.start + text.size);
}

void module_copy__describe(struct module_copy *copy, struct buffer *out)
{
	const struct module_summary *summary = &copy->summary;
	const struct buffer *symbols = &copy->tables[MODULE_SYMBOLS];
	const char *strings = buffer__string(&copy->tables[MODULE_STRINGS]);
	struct build_id id = module_copy__build_id(copy);

	if (id.size)
		buffer__printf(out, "build-id %s\n", build_id__text(&id).text);
	put_span(out, "code", summary->core);
	put_span(out, "init", summary->init);
	buffer__printf(out, "symbols\n");
	for (size_t at = 0; at + sizeof(Elf64_Sym) <= symbols->nr; at += sizeof(Elf64_Sym)) {
		const char *name;
		Elf64_Sym symbol;

		memcpy(&symbol, symbols->at + at, sizeof(symbol));
		name = strings + MIN(symbol.st_name, copy->tables[MODULE_STRINGS].nr);
		if (*name && !strpbrk(name, " \t\n") && symbol.st_shndx != SHN_UNDEF &&
		    (holds(summary->core, symbol.st_value) ||
		     holds(summary->init, symbol.st_value)))
			buffer__printf(out, "%016llx %c %s\t[%s]\n", (u64)symbol.st_value,
				       ELF64_ST_BIND(symbol.st_info) == STB_LOCAL ? 't' : 'T', name,
				       summary->name);
	}
}
