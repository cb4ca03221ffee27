// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/symbol/plt.h"

#include "util/base/cursor.h"
#include "util/base/map.h"

#define JUMP "\xff\x25" /* jmp *offset(%rip) */
#define JUMP_SIZE 6

/* From the address of each slot of the global offset table to the name that fills it. */
static void read_slots(Elf *elf, Elf_Data *data, const GElf_Shdr *header, struct map *slots)
{
	Elf_Scn *table = elf_getscn(elf, header->sh_link);
	Elf_Data *symbols = elf_getdata(table, NULL);
	GElf_Shdr table_header;
	GElf_Rela rela;
	GElf_Sym sym;

	if (!symbols || !gelf_getshdr(table, &table_header) || table_header.sh_type != SHT_DYNSYM)
		return;
	for (int i = 0; gelf_getrela(data, i, &rela); i++) {
		const char *name = gelf_getsym(symbols, (int)GELF_R_SYM(rela.r_info), &sym)
					   ? elf_strptr(elf, table_header.sh_link, sym.st_name)
					   : NULL;

		if (name && *name)
			map__put_pointer(slots, rela.r_offset, name);
	}
}

/* A stub is named by the slot that it jumps through, whatever order the linker chose. */
static void add_stubs(const Elf_Data *data, const GElf_Shdr *header, const struct map *slots,
		      struct symtab *tab)
{
	size_t size = header->sh_entsize == 8 ? 8 : 16;
	const u8 *code = data->d_buf;

	for (size_t at = 0; code && at + size <= data->d_size; at += size) {
		const u8 *jump = memmem(code + at, size - sizeof(u32), JUMP, strlen(JUMP));
		u64 start = header->sh_addr + at, slot;
		AUTO_FREE char *stub = NULL;

		if (!jump)
			continue;
		slot = header->sh_addr + (u64)(jump - code) + JUMP_SIZE +
		       (u64)(s64)(s32)load_u32(jump + strlen(JUMP), HOST_BIG_ENDIAN);
		if (!map__get(slots, slot))
			continue;
		stub = xasprintf("%s@plt", (const char *)map__get_pointer(slots, slot));
		symtab__add(tab,
			    (struct symbol){ start, stub, .size = (u32)size, .is_code = true });
	}
}

void elf_file__add_plt(const struct elf_file *file, struct symtab *tab)
{
	static const char *const relocations[] = { ".rela.plt", ".rela.dyn" };
	static const char *const stubs[] = { ".plt", ".plt.sec", ".plt.got" };
	AUTO(map__exit) struct map slots = { 0 };
	GElf_Shdr header;
	Elf_Data *data;

	if (file->header.e_machine != EM_X86_64)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(relocations); i++) {
		data = elf_getdata(elf_file__section(file, relocations[i], &header), NULL);
		if (data)
			read_slots(file->elf, data, &header, &slots);
	}
	for (size_t i = 0; i < ARRAY_SIZE(stubs); i++) {
		data = elf_getdata(elf_file__section(file, stubs[i], &header), NULL);
		if (data)
			add_stubs(data, &header, &slots, tab);
	}
}
