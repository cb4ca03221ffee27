// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/probe/place.h"

#include "util/base/lines.h"
#include "util/base/parse.h"

#define BLACKLIST "/sys/kernel/debug/kprobes/blacklist"

/* Between a program's addresses and the offsets in its file, either way. */
static bool translate(const struct binary *binary, u64 from, bool to_offset, u64 *to)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(binary->file.elf, i, &segment); i++) {
		u64 within = from - (to_offset ? segment.p_vaddr : segment.p_offset);

		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
		    within < segment.p_filesz) {
			*to = within + (to_offset ? segment.p_offset : segment.p_vaddr);
			return true;
		}
	}
	return false;
}

/* Of a module's file. Returns its name, or NULL. */
static const char *find_section(const struct binary *binary, u64 address, u64 *start)
{
	Elf *elf = binary->file.elf;
	GElf_Shdr header;
	size_t names;

	if (!binary->section_bases || elf_getshdrstrndx(elf, &names))
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		*start = binary->section_bases[elf_ndxscn(section)];
		if (*start && gelf_getshdr(section, &header) && address - *start < header.sh_size)
			return elf_strptr(elf, names, header.sh_name);
	}
	return NULL;
}

/* Its lines are "START-END\tNAME", and then " [MODULE]". */
static bool is_blacklisted(const struct binary *binary, const char *function)
{
	AUTO_FREE char *key = binary->kind == BINARY_MODULE
				      ? xasprintf("%s [%s]", function, binary->name)
				      : xstrdup(function);
	AUTO(lines__exit) struct lines lines = { 0 };
	struct binaries *all = binary->all;
	struct error ignored;
	char *line;

	if (!all->blacklist_read && !lines__open(&lines, BLACKLIST, &ignored))
		while (lines__next(&lines, &line, &ignored) > 0)
			if (strsep(&line, "\t") && line)
				interner__text(&all->blacklist, line);
	all->blacklist_read = true;
	return interner__find(&all->blacklist, key, strlen(key));
}

static bool is_in_text(const struct binary *binary, u64 address)
{
	const struct symbol *end;
	u64 start;

	if (binary->kind == BINARY_MODULE)
		return !binary->is_running ||
		       !starts_with(find_section(binary, address, &start) ?: "", ".init");
	end = symtab__find_name(binary->symbols, NULL, "_etext");
	return !end || address < end->start;
}

/* The kernel takes the first symbol of a name; for data, from whichever module. */
static bool is_unique(const struct binary *binary, const struct symbol *symbol, bool everywhere)
{
	struct error ignored;
	const struct symtab *running =
		everywhere && binary->is_running ? binaries__kallsyms(binary->all, &ignored) : NULL;
	size_t count = 0;

	vec__for_each(other, &binary->symbols->symbols)
		if (other != symbol && binary__owns(binary, other) &&
		    !strcmp(other->name, symbol->name))
			return false;
	for (size_t i = 0; running && i < running->symbols.nr; i++)
		count += !strcmp(running->symbols.at[i].name, symbol->name);
	return *symbol->name && count <= 1;
}

/* The nearest symbol that names one place, and lies at a fixed distance before the address. */
static const struct symbol *find_anchor(const struct binary *binary, u64 address, bool is_data)
{
	const struct symbol *all = binary->symbols->symbols.at;
	u64 start = 0;

	if (binary->section_bases && !find_section(binary, address, &start))
		return NULL;
	for (size_t i = binary->symbols->symbols.nr; i-- && all[i].start >= start;)
		if (all[i].start <= address && binary__owns(binary, &all[i]) &&
		    (is_data || all[i].is_code) && is_unique(binary, &all[i], is_data))
			return &all[i];
	return NULL;
}

/* ARM's kallsyms may lack _text. */
static const struct symbol *kernel_anchor(const struct binary *binary, u64 address)
{
	bool arm = binary->header.e_machine == EM_AARCH64 || binary->header.e_machine == EM_ARM;
	const struct symbol *text =
		symtab__find_name(binary->symbols, NULL, arm ? "_stext" : "_text");

	return text && text->start <= address ? text : find_anchor(binary, address, false);
}

/* The symbol of such a function is code that runs once, to choose among several. */
static bool is_indirect(const struct binary *binary, u64 address)
{
	GElf_Shdr header;
	Elf_Scn *section = elf_file__section(&binary->file, ".dynsym", &header);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	GElf_Sym sym;

	for (int i = 0; data && gelf_getsym(data, i, &sym); i++)
		if (sym.st_value == address && GELF_ST_TYPE(sym.st_info) == STT_GNU_IFUNC)
			return true;
	return false;
}

static char *fail(struct error *err, const char *reason)
{
	error__format(err, ERROR_PLAIN, "%s", reason);
	return NULL;
}

char *place__of_code(struct binary *binary, u64 address, struct error *err)
{
	const struct symbol *symbol = binary__function_at(binary, address);
	bool in_module = binary->kind == BINARY_MODULE;
	u64 offset;

	if (binary->kind == BINARY_PROGRAM && is_indirect(binary, address))
		return fail(err, "it is an indirect function; probe the one that it chooses");
	if (binary->kind == BINARY_PROGRAM)
		return translate(binary, address, true, &offset)
			       ? xasprintf("%s:0x%llx", binary->name, offset)
			       : fail(err, "it is outside the text");
	if (!symbol || !is_in_text(binary, address))
		return fail(err, "it is outside the text");
	if (binary->is_running && is_blacklisted(binary, symbol->name))
		return fail(err, "it is on the kernel's blacklist");
	symbol = in_module ? find_anchor(binary, address, false) : kernel_anchor(binary, address);
	if (!symbol)
		return fail(err, "no symbol names it alone");
	return xasprintf("%s%s%s+%llu", in_module ? binary->name : "", in_module ? ":" : "",
			 symbol->name, address - symbol->start);
}

char *place__of_data(struct binary *binary, u64 code, u64 address, s64 offset, struct error *err)
{
	const struct symbol *symbol;
	u64 code_offset;

	/* The kernel adds this to where the file would start, were it all mapped like the probe. */
	if (binary->kind == BINARY_PROGRAM)
		return translate(binary, code, true, &code_offset)
			       ? xasprintf("@+0x%llx", address + (u64)offset - code + code_offset)
			       : fail(err, "it is outside the text");
	symbol = find_anchor(binary, address, true);
	if (!symbol)
		return fail(err, "no symbol names it alone");
	return xasprintf("@%s%+lld", symbol->name, (s64)(address - symbol->start + (u64)offset));
}

bool place__address(const struct binary *binary, const char *place, u64 *address)
{
	AUTO_FREE char *name = xstrndup(place, strcspn(place, "+"));
	const struct symbol *symbol;

	if (binary->kind == BINARY_PROGRAM)
		return translate(binary, strtoull(place, NULL, 16), false, address);
	symbol = symtab__find_name(binary->symbols, binary->symbol_module, name);
	if (symbol)
		*address = symbol->start + strtoull(place + strlen(name), NULL, 0);
	return symbol;
}
