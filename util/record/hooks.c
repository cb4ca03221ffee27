// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/record/hooks.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <sys/mman.h>

DECLARE_BPF_IMAGE(kmem);

#define FEWEST_OBJECTS (32 * KIB)
#define MOST_OBJECTS (2 * MIB)
#define REGION_PAGES 512
#define PROBE_TRIES 8

enum need {
	NEED_SLAB = 1 << 0,
	NEED_PAGE = 1 << 1,
	NEED_VMALLOC = 1 << 2,
	NEED_SAMPLING = 1 << 3,
	NEED_ALL_ALLOCATIONS = 1 << 4,
	NEED_OLD_SLAB = 1 << 5,
	NEED_NEW_SLAB = 1 << 6,
	NEED_KPROBES = 1 << 7,
	NEED_NO_KPROBES = 1 << 8,
};

static const struct hook {
	const char *program;
	unsigned int needs;
	enum hook_event event;
	const char *targets[3]; /* functions, by the names that they have had */
	bool loops;		/* it has a twin for kernels without bpf_loop() */
} hook_table[] = {
	{ "sample_kfree", NEED_SLAB | NEED_SAMPLING, HOOK_SLAB_FREE },
	{ "sample_cache_free", NEED_SLAB | NEED_SAMPLING, HOOK_SLAB_FREE },
	{ "sample_kmalloc", NEED_SLAB | NEED_SAMPLING, HOOK_KMALLOC },
	{ "sample_kmalloc_node", NEED_SLAB | NEED_SAMPLING | NEED_OLD_SLAB, HOOK_KMALLOC },
	{ "sample_old_cache_alloc", NEED_SLAB | NEED_SAMPLING | NEED_OLD_SLAB, HOOK_SLAB_ALLOC },
	{ "sample_cache_alloc_node", NEED_SLAB | NEED_SAMPLING | NEED_OLD_SLAB, HOOK_SLAB_ALLOC },
	{ "sample_cache_alloc", NEED_SLAB | NEED_SAMPLING | NEED_NEW_SLAB, HOOK_SLAB_ALLOC },
	{ "sample_page_free", NEED_PAGE | NEED_SAMPLING, HOOK_PAGE_FREE },
	{ "sample_page_alloc", NEED_PAGE | NEED_SAMPLING, HOOK_PAGE_ALLOC },
	{ "bulk_free", NEED_SLAB, HOOK_SLAB_FREE, { "kmem_cache_free_bulk" }, true },
	{ "rcu_free", NEED_SLAB, HOOK_KFREE_RCU, { "kvfree_call_rcu", "kfree_call_rcu" } },
	{ "bulk_alloc",
	  NEED_SLAB | NEED_ALL_ALLOCATIONS,
	  HOOK_SLAB_ALLOC,
	  { "kmem_cache_alloc_bulk_noprof", "kmem_cache_alloc_bulk" },
	  true },
	{ "bulk_page",
	  NEED_PAGE | NEED_ALL_ALLOCATIONS,
	  HOOK_PAGE_ALLOC,
	  { "alloc_pages_bulk_noprof", "__alloc_pages_bulk" },
	  true },
	{ "area_free", NEED_VMALLOC, HOOK_VFREE, { "remove_vm_area" } },
	{ "area_alloc", NEED_VMALLOC | NEED_NO_KPROBES, HOOK_VMALLOC, { "__get_vm_area_node" } },
	{ "area_alloc_kprobe", NEED_VMALLOC | NEED_KPROBES, HOOK_VMALLOC },
};

struct loader {
	struct hooks *hooks;
	struct btf *btf;
	unsigned int offers;
	bool any;
	bool tells_of_pages;
	struct hook_settings settings;
	struct bpf_program *chosen[ARRAY_SIZE(hook_table)];
};

DEFINE_AUTO(struct btf, btf__free)
DEFINE_AUTO(struct bpf_link, bpf_link__destroy)

/* Of a function, or of a typedef of a pointer to one; -1 if the kernel has none of that name. */
static int count_arguments(const struct btf *btf, const char *name, u32 kind)
{
	int id = btf__find_by_name_kind(btf, name, kind);
	const struct btf_type *type = id < 0 ? NULL : btf__type_by_id(btf, (u32)id);

	while (type && !btf_is_func_proto(type) && type->type)
		type = btf__type_by_id(btf, type->type);
	return type && btf_is_func_proto(type) ? btf_vlen(type) : -1;
}

static enum slab_arguments slab_arguments(const struct btf *btf)
{
	/* The count includes the tracer's own pointer. */
	int count = count_arguments(btf, "btf_trace_kmalloc_node", BTF_KIND_TYPEDEF);

	return count < 0    ? SLAB_ARGUMENTS_NEW
	       : count == 8 ? SLAB_ARGUMENTS_6_0
			    : SLAB_ARGUMENTS_OLD;
}

static bool has_kprobes(void)
{
#if defined(__x86_64__) || defined(__aarch64__)
	return !access("/sys/bus/event_source/devices/kprobe", F_OK);
#else
	return false;
#endif
}

static unsigned int offers_of(const struct kmem_choice *choice,
			      const struct hook_settings *settings)
{
	return (choice->allocators & BIT(ALLOCATOR_SLAB) ? NEED_SLAB : 0) |
	       (choice->allocators & BIT(ALLOCATOR_PAGE) ? NEED_PAGE : 0) |
	       (choice->allocators & BIT(ALLOCATOR_VMALLOC) ? NEED_VMALLOC : 0) |
	       (choice->sample_size ? NEED_SAMPLING : 0) |
	       (choice->some_allocations ? 0 : NEED_ALL_ALLOCATIONS) |
	       (settings->slab_arguments == SLAB_ARGUMENTS_NEW ? NEED_NEW_SLAB : NEED_OLD_SLAB) |
	       (has_kprobes() ? NEED_KPROBES : NEED_NO_KPROBES);
}

static struct bpf_program *program_of(const struct hooks *hooks, const char *name)
{
	return must_have(bpf_object__find_program_by_name(hooks->object, name));
}

/* Only sampling cannot go on without a hook. The lack of any other is a gap to be told of. */
static int do_without(struct hooks *hooks, const struct hook *hook, const char *why,
		      struct error *err)
{
	enum hook_gap gap = hook->needs & NEED_VMALLOC	    ? GAP_VMALLOC
			    : hook->event >= HOOK_SLAB_FREE ? GAP_SILENT_FREES
							    : GAP_BULK_ALLOCATIONS;

	if (hook->needs & NEED_SAMPLING)
		return error__set(err, "the BPF program %s cannot be attached: %s", hook->program,
				  why);
	if (!hooks->gaps[gap])
		hooks->gaps[gap] =
			xasprintf("this kernel does not let BPF trace %s (%s)",
				  hook->targets[0] ? hook->targets[0] : "__get_vm_area_node", why);
	return 0;
}

/* One program that the kernel refuses would fail the load of all, so each is first tried empty. */
static bool may_trace(const struct btf *btf, const struct bpf_program *program,
		      const char *function)
{
	const struct bpf_insn nothing[] = { { .code = BPF_ALU64 | BPF_MOV | BPF_K },
					    { .code = BPF_JMP | BPF_EXIT } };
	LIBBPF_OPTS(bpf_prog_load_opts, options,
		    .expected_attach_type = bpf_program__expected_attach_type(program),
		    .attach_btf_id = (u32)btf__find_by_name_kind(btf, function, BTF_KIND_FUNC));
	AUTO_CLOSE int fd = bpf_prog_load(BPF_PROG_TYPE_TRACING, NULL, "GPL", nothing,
					  ARRAY_SIZE(nothing), &options);

	return fd >= 0;
}

static int choose(struct loader *l, size_t i, bool has_loop, struct error *err)
{
	const struct hook *hook = &hook_table[i];
	AUTO_FREE char *name =
		xasprintf("%s%s", hook->program, hook->loops && !has_loop ? "_unrolled" : "");
	struct bpf_program *program = program_of(l->hooks, name);
	const char *const *target = hook->targets;

	while (*target && count_arguments(l->btf, *target, BTF_KIND_FUNC) < 0)
		target++;
	/* A kernel with no bulk page allocator hides nothing. */
	if (hook->targets[0] && !*target)
		return hook->event == HOOK_PAGE_ALLOC
			       ? 0
			       : do_without(l->hooks, hook, "no such function", err);
	if (*target && (!may_trace(l->btf, program, *target) ||
			bpf_program__set_attach_target(program, 0, *target)))
		return do_without(l->hooks, hook, strerror(errno), err);
	if (hook->event == HOOK_PAGE_ALLOC && *target)
		l->settings.bulk_array_argument =
			(u32)count_arguments(l->btf, *target, BTF_KIND_FUNC) - 1;
	l->chosen[i] = program;
	l->tells_of_pages |= hook->event == HOOK_PAGE_ALLOC;
	l->any = true;
	return bpf_program__set_autoload(program, true);
}

static struct bpf_map *map_of(const struct hooks *hooks, const char *name)
{
	return must_have(bpf_object__find_map_by_name(hooks->object, name));
}

/* Room for every byte of the machine to be held by small objects, twice over. */
static void size_maps(const struct loader *l)
{
	u64 pages = (u64)sysconf(_SC_PHYS_PAGES), sample = l->settings.sample_size;

	if (!sample)
		return;
	bpf_map__set_max_entries(
		map_of(l->hooks, "picked_objects"),
		(u32)MIN(MAX(2 * pages * l->settings.page_size / sample, FEWEST_OBJECTS),
			 MOST_OBJECTS));
	bpf_map__set_max_entries(map_of(l->hooks, "picked_pages"),
				 (u32)(pages / REGION_PAGES * 5 / 4 + KIB));
}

static int load(struct loader *l, struct error *err)
{
	bool has_loop =
		libbpf_probe_bpf_helper(BPF_PROG_TYPE_RAW_TRACEPOINT, BPF_FUNC_loop, NULL) > 0;
	struct bpf_program *program;

	bpf_object__for_each_program(program, l->hooks->object)
		bpf_program__set_autoload(program, false);
	for (size_t i = 0; i < ARRAY_SIZE(hook_table); i++)
		if (!(hook_table[i].needs & ~l->offers) && choose(l, i, has_loop, err))
			return -1;
	bpf_program__set_autoload(program_of(l->hooks, "probe_page"), l->tells_of_pages);
	bpf_program__set_autoload(program_of(l->hooks, "probe_pfn"), l->tells_of_pages);
	size_maps(l);
	bpf_map__set_initial_value(map_of(l->hooks, ".rodata.settings"), &l->settings,
				   sizeof(l->settings));
	if (l->any)
		return bpf_image__load(l->hooks->object, err);
	bpf_object__close(steal(l->hooks->object));
	return 0;
}

static struct hook_state read_state(const struct hooks *hooks)
{
	struct hook_state state = { 0 };

	bpf_map_lookup_elem(bpf_map__fd(map_of(hooks, ".data.state")), &(u32){ 0 }, &state);
	return state;
}

static void write_state(const struct hooks *hooks)
{
	bpf_map_update_elem(bpf_map__fd(map_of(hooks, ".data.state")), &(u32){ 0 }, &hooks->state,
			    BPF_ANY);
}

/* Faults a page in, and returns where its struct page says that frame 0's lies; 0 if unseen. */
static u64 probe_first_page(const struct hooks *hooks)
{
	void *page = mmap(NULL, 1, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	struct hook_state state = read_state(hooks);

	munmap(page, 1);
	return state.probed_page && state.probed_pfn
		       ? state.probed_page - state.probed_pfn * state.probed_page_size
		       : 0;
}

static int find_first_page(struct hooks *hooks, struct error *err)
{
	AUTO(bpf_link__destroy_p)
	struct bpf_link *by_page = bpf_program__attach(program_of(hooks, "probe_page"));
	AUTO(bpf_link__destroy_p)
	struct bpf_link *by_pfn =
		by_page ? bpf_program__attach(program_of(hooks, "probe_pfn")) : NULL;

	if (!by_pfn)
		return error__sys(err, "cannot attach a BPF program to mm_page_alloc");
	/* An interrupt may come between the two programs, so two probes must agree. */
	for (int i = 0; i < PROBE_TRIES; i++) {
		u64 before = hooks->state.first_page;

		hooks->state.first_page = probe_first_page(hooks);
		if (before && before == hooks->state.first_page) {
			write_state(hooks);
			return 0;
		}
	}
	return error__set(err, "this kernel's struct pages do not form one array");
}

static int attach(struct loader *l, struct error *err)
{
	struct hooks *hooks = l->hooks;

	if (l->tells_of_pages && find_first_page(hooks, err))
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(hook_table); i++) {
		const struct hook *hook = &hook_table[i];
		struct bpf_link *link = l->chosen[i] ? bpf_program__attach(l->chosen[i]) : NULL;

		if (link) {
			vec__push(&hooks->links, link);
			hooks->events |=
				BIT(hook->event == HOOK_KFREE_RCU && (l->offers & NEED_SAMPLING)
					    ? HOOK_SLAB_FREE
					    : hook->event);
		} else if (l->chosen[i] && do_without(hooks, hook, strerror(errno), err)) {
			return -1;
		}
	}
	if ((l->offers & NEED_SAMPLING) && (l->offers & NEED_SLAB))
		hooks->events |= BIT(HOOK_SLAB_REUSED);
	/* Areas whose frees are unseen would all pass for leaks. */
	if (hooks->gaps[GAP_VMALLOC])
		hooks->events &= ~(BIT(HOOK_VMALLOC) | BIT(HOOK_VFREE));
	return 0;
}

int hooks__open(struct hooks *hooks, const struct kmem_choice *choice, pid_t own_pid,
		struct error *err)
{
	struct loader l = { hooks,
			    .settings = { choice->sample_size, (u64)getpagesize(), (u32)own_pid } };
	AUTO(btf__free_p) struct btf *btf = NULL;

	if (sizeof(long) != sizeof(u64))
		return error__set(err, "the BPF programs are for 64-bit kernels");
	hooks->object = bpf_image__open(kmem, err);
	if (!hooks->object)
		return -1;
	l.btf = btf = btf__load_vmlinux_btf();
	if (btf) {
		l.settings.slab_arguments = slab_arguments(btf);
		l.offers = offers_of(choice, &l.settings);
	}
	if (!(btf ? load(&l, err) || attach(&l, err)
		  : error__set(err, "this kernel has no BTF (CONFIG_DEBUG_INFO_BTF)")))
		return 0;
	hooks__exit(hooks);
	return -1;
}

void hooks__exit(struct hooks *hooks)
{
	vec__for_each(link, &hooks->links)
		bpf_link__destroy(*link);
	vec__exit(&hooks->links);
	bpf_object__close(hooks->object);
	for (enum hook_gap gap = 0; gap < NR_GAPS; gap++)
		free(hooks->gaps[gap]);
	*hooks = (struct hooks){ 0 };
}

int hooks__connect(struct hooks *hooks, const struct capture *capture, struct error *err)
{
	vec__for_each(event, &capture->events) {
		enum hook_event which = hook_event__of_spec(event->spec);
		AUTO_FREE char *name = which == NR_HOOK_EVENTS
					       ? NULL
					       : xasprintf("out_%s", hook_event__name(which));

		for (size_t i = 0; name && i < event->fds.nr; i++)
			if (bpf_map_update_elem(bpf_map__fd(map_of(hooks, name)),
						&event->fds.at[i].cpu, &event->fds.at[i].fd,
						BPF_ANY))
				return error__sys(err, "cannot connect the BPF programs to %s",
						  event->name);
	}
	return 0;
}

void hooks__start(struct hooks *hooks)
{
	hooks->skipped_before = hooks__skipped(hooks);
	hooks->state.running = true;
	if (hooks->object)
		write_state(hooks);
}

static u64 skipped_runs(const struct bpf_program *program)
{
	struct bpf_prog_info info = { 0 };
	u32 size = sizeof(info);

	return bpf_program__fd(program) < 0 ||
			       bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &size)
		       ? 0
		       : info.recursion_misses;
}

u64 hooks__lost(const struct hooks *hooks)
{
	return hooks->object ? read_state(hooks).lost : 0;
}

u64 hooks__skipped(const struct hooks *hooks)
{
	struct bpf_program *program;
	u64 skipped = 0;

	if (!hooks->object)
		return 0;
	bpf_object__for_each_program(program, hooks->object) skipped += skipped_runs(program);
	return skipped - hooks->skipped_before;
}
