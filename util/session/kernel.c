// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/session/kernel.h"

#include "util/base/parse.h"

#define CORE_NAME "[kernel.kallsyms]"
#define MAX_MODULE_LOADS 16384

int kernel__init(struct kernel *kernel, const struct env *env, const struct symbol_options *options,
		 struct error *err)
{
	*kernel = (struct kernel){ .env = env };
	return kernel_symbols__load_named(&kernel->symbols, options, err);
}

void kernel__exit(struct kernel *kernel)
{
	vec__for_each(load, &kernel->modules) {
		free((*load)->name);
		free((*load)->path);
		free(*load);
	}
	vec__exit(&kernel->modules);
	kernel_symbols__exit(&kernel->symbols);
	free(kernel->anchor);
}

/* "[snd_pcm]" and "/lib/modules/.../snd-pcm.ko.xz" give "snd_pcm". NULL for anything else. */
static char *module_name(const char *path)
{
	const char *base = basename(path), *suffix = strstr(base, ".ko");
	char *name;

	if (path[0] == '[' && ends_with(path, "]"))
		name = xstrndup(path + 1, strlen(path) - 2);
	else if (suffix)
		name = xstrndup(base, (size_t)(suffix - base));
	else
		return NULL;
	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}

void kernel__map(struct kernel *kernel, const struct mapping *mapping)
{
	AUTO_FREE char *name = module_name(mapping->name);
	struct module_load *load;

	if (starts_with(mapping->name, CORE_NAME)) {
		free(kernel->anchor);
		kernel->anchor = xstrdup(mapping->name + strlen(CORE_NAME));
		kernel->anchor_address = mapping->pgoff;
		kernel->build_id = mapping->build_id;
		/* With addresses hidden, perf maps everything from 0. */
		kernel->start = mapping->start ? mapping->start : mapping->pgoff;
		kernel->end = kernel->start ? mapping->end : 0;
	} else if (name && mapping->start && kernel->modules.nr < MAX_MODULE_LOADS) {
		load = xcalloc(1, sizeof(*load));
		*load = (struct module_load){ steal(name), xstrdup(mapping->name), mapping->start,
					      mapping->end, mapping->build_id };
		vec__push(&kernel->modules, load);
	}
}

static struct build_id recorded_build_id(const struct kernel *kernel, struct build_id known,
					 const char *path)
{
	vec__for_each(object, &kernel->env->objects)
		if (!known.size && object->cpumode != PERF_RECORD_MISC_USER &&
		    !strcmp(object->name, path))
			known = build_id__from(object->build_id, object->build_id_size);
	return known;
}

static void find_symbols(struct kernel *kernel)
{
	const struct symbol *anchor;

	kernel->searched = true;
	kernel->build_id = recorded_build_id(kernel, kernel->build_id, CORE_NAME);
	kernel_symbols__search(&kernel->symbols, &kernel->build_id);
	anchor = kernel->anchor_address
			 ? symtab__find_name(&kernel->symbols.table, NULL, kernel->anchor)
			 : NULL;
	if (anchor)
		kernel->shift = anchor->start - kernel->anchor_address;
}

bool kernel__has_symbols(struct kernel *kernel)
{
	if (!kernel->searched)
		find_symbols(kernel);
	return kernel->symbols.origin;
}

/* A module's code begins on a page of its own, wherever a boot or a reload puts it. */
static void place_module(const struct kernel *kernel, struct module_load *load)
{
	const struct symbol *first = symtab__find_name(&kernel->symbols.table, load->name, NULL);
	u64 page = ~(u64)(env__page_size(kernel->env) - 1);
	struct build_id running;

	load->placed = true;
	load->build_id = recorded_build_id(kernel, load->build_id, load->path);
	if (!first)
		return;
	if (kernel->shift || first->start < (load->start & page) || first->start >= load->end)
		load->shift = (first->start & page) - (load->start & page);
	load->has_symbols = true;
	if (kernel->symbols.origin != SYMBOLS_RUNNING)
		return;
	running = build_id__of_running_module(load->name);
	load->has_symbols = load->build_id.size ? build_id__equal(&load->build_id, &running)
						: !kernel->shift && !load->shift;
}

/* Recorded sizes count data that lies elsewhere, so maps overlap: the nearest start wins. */
static struct module_load *module_at(const struct kernel *kernel, u64 address)
{
	struct module_load *best = NULL;

	vec__for_each(load, &kernel->modules)
		if (address >= (*load)->start && address < (*load)->end &&
		    (!best || (*load)->start >= best->start))
			best = *load;
	return best;
}

static bool name(struct location *location, const struct symbol *symbol, u64 address)
{
	location->function = symbol->name;
	location->offset = address - symbol->start;
	location->module = symbol->module ? symbol->module : CORE_MODULE;
	return true;
}

static const struct symbol *find(const struct kernel *kernel, u64 address, bool mapped)
{
	return symtab__find(&kernel->symbols.table, address, mapped, env__page_size(kernel->env));
}

static bool name_in_module(struct kernel *kernel, struct module_load *load, u64 address,
			   struct location *location)
{
	const struct symbol *symbol =
		load->has_symbols ? find(kernel, address + load->shift, true) : NULL;

	return symbol && symbol->module && !strcmp(symbol->module, load->name) &&
	       name(location, symbol, address + load->shift);
}

/*
 * A module that was loaded during the recording has no map. Only symbols that
 * the user vouches for, from the same boot, can name it; and not where a mapped
 * module has gone, since either could have run there.
 */
static bool name_unmapped(struct kernel *kernel, const struct module_load *load, u64 address,
			  struct location *location)
{
	const struct symbol *symbol = find(kernel, address, false);

	if (kernel->symbols.origin != SYMBOLS_NAMED || kernel->shift || !symbol ||
	    !symbol->module || (load && (!load->has_symbols || load->shift)))
		return false;
	location->load = NULL;
	return name(location, symbol, address);
}

struct location kernel__locate(struct kernel *kernel, u64 address)
{
	bool has_symbols = kernel__has_symbols(kernel);
	struct module_load *load = module_at(kernel, address);
	bool in_core = !load && address >= kernel->start && address < kernel->end;
	struct location location = { .load = load };
	const struct symbol *symbol = load ? NULL : find(kernel, address + kernel->shift, in_core);

	if (load)
		location.module = load->name;
	else if (in_core || !kernel->end)
		location.module = CORE_MODULE;
	if (load && !load->placed)
		place_module(kernel, load);
	if (symbol && !symbol->module)
		name(&location, symbol, address + kernel->shift);
	else if (!has_symbols || !((load && name_in_module(kernel, load, address, &location)) ||
				   name_unmapped(kernel, load, address, &location)))
		kernel->unnamed++;
	return location;
}

void kernel__explain(const struct kernel *kernel, struct strlist *warnings)
{
	const struct kernel_symbols *symbols = &kernel->symbols;

	if (!kernel->searched)
		return;
	if (!symbols->origin)
		strlist__addf(warnings, "kernel addresses have no names: %s", symbols->where);
	else if (kernel->shift % env__page_size(kernel->env))
		strlist__addf(warnings,
			      "'%s' seems to be of another kernel, so names may be wrong: its %s "
			      "is not a whole number of pages from the recorded one",
			      symbols->where, kernel->anchor);
}
