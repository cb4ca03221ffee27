// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Copies a module's layout, build id and symbols at its load. Only then does the kernel
 * have those of its init code, and the module may be gone before /proc could be read.
 */
#include "util/record/bpf/modules-shared.h"
#include "util/record/bpf/prelude.h"

#define MOST_PIECES 512ULL
#define ELF_SYMBOL_SIZE 24

struct mod_kallsyms {
	void *symtab;
	unsigned int num_symtab;
	char *strtab;
} KERNEL_TYPE;

struct bin_attribute {
	void *private;
} KERNEL_TYPE;

struct module_notes_attrs {
	struct bin_attribute attrs[0];
} KERNEL_TYPE;

/* Before Linux 6.4. */
struct module_layout {
	void *base;
	unsigned int text_size;
} KERNEL_TYPE;

struct module_memory {
	void *base;
	unsigned int size;
} KERNEL_TYPE;

enum mod_mem_type {
	MOD_TEXT,
	MOD_INIT_TEXT
};

enum module_state {
	MODULE_STATE_LIVE
};

struct module {
	enum module_state state;
	char name[1];
	struct module_layout core_layout, init_layout;
	struct module_memory mem[1];
	struct mod_kallsyms *kallsyms;
	struct module_notes_attrs *notes_attrs;
} KERNEL_TYPE;

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} messages SEC(".maps");

/* By module: the task that runs its init function. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 1024);
	__type(key, __u64);
	__type(value, __u64);
} loaders SEC(".maps");

/* These two are functions of their own, so that the verifier checks each once. */
__noinline int send_piece(__u64 time, __u32 kind, __u64 address, __u64 size)
{
	struct module_piece *piece = bpf_ringbuf_reserve(&messages, sizeof(*piece), 0);

	if (!piece)
		return 0;
	if (size > MODULE_PIECE_SIZE)
		size = MODULE_PIECE_SIZE;
	if (bpf_probe_read_kernel(piece->data, size, (const void *)address))
		size = 0;
	piece->head = (struct module_message){ time, kind, size };
	bpf_ringbuf_submit(piece, BPF_RB_NO_WAKEUP);
	return 0;
}

/* The reader finds what is missing by the total. */
__noinline int send_table(__u64 time, __u32 kind, __u64 address, __u64 size)
{
	for (__u64 done = 0; done < MOST_PIECES * MODULE_PIECE_SIZE && done < size;
	     done += MODULE_PIECE_SIZE)
		send_piece(time, kind, address + done, size - done);
	return 0;
}

static __always_inline struct module_text text_of_memory(const struct module *module, __u64 type)
{
	const struct module_memory *memory =
		(const void *)module->mem + type * bpf_core_type_size(struct module_memory);

	return (struct module_text){ (__u64)BPF_CORE_READ(memory, base),
				     BPF_CORE_READ(memory, size) };
}

static __always_inline struct module_text text_of_layout(const struct module_layout *layout)
{
	return (struct module_text){ (__u64)BPF_CORE_READ(layout, base),
				     BPF_CORE_READ(layout, text_size) };
}

/* Their number is not kept by every kernel. What lies past the last is read, and is no build id. */
static __always_inline void read_notes(const struct module *module, struct module_summary *summary)
{
	const struct module_notes_attrs *notes = BPF_CORE_READ(module, notes_attrs);

	for (__u64 i = 0; notes && i < MODULE_NOTES; i++) {
		const struct bin_attribute *note =
			(const void *)notes->attrs + i * bpf_core_type_size(struct bin_attribute);
		const void *bytes = BPF_CORE_READ(note, private);

		if (!bytes)
			return;
		bpf_probe_read_kernel(summary->notes[i], MODULE_NOTE_SIZE, bytes);
	}
}

SEC("raw_tp/module_load")
int module_loaded(__u64 *ctx)
{
	const struct module *module = (const struct module *)ctx[0];
	const struct mod_kallsyms *table = BPF_CORE_READ(module, kallsyms);
	const char *strings = BPF_CORE_READ(table, strtab);
	__u64 symbol_bytes = (__u64)BPF_CORE_READ(table, num_symtab) * ELF_SYMBOL_SIZE;
	/* During the load, the table's own structure comes right after the names. */
	__u64 string_bytes = (const char *)table - strings;
	__u64 key = ctx[0], task = bpf_get_current_pid_tgid();
	struct module_summary summary = { { bpf_ktime_get_ns(), MODULE_LOADED },
					  .table_bytes = symbol_bytes + string_bytes };

	bpf_map_update_elem(&loaders, &key, &task, BPF_ANY);
	send_table(summary.head.time, MODULE_SYMBOLS, (__u64)BPF_CORE_READ(table, symtab),
		   symbol_bytes);
	send_table(summary.head.time, MODULE_STRINGS, (__u64)strings, string_bytes);
	bpf_probe_read_kernel_str(summary.name, sizeof(summary.name), &module->name);
	if (bpf_core_field_exists(module->core_layout)) {
		summary.core = text_of_layout(&module->core_layout);
		summary.init = text_of_layout(&module->init_layout);
	} else {
		summary.core =
			text_of_memory(module, bpf_core_enum_value(enum mod_mem_type, MOD_TEXT));
		summary.init = text_of_memory(
			module, bpf_core_enum_value(enum mod_mem_type, MOD_INIT_TEXT));
	}
	read_notes(module, &summary);
	bpf_ringbuf_output(&messages, &summary, sizeof(summary), BPF_RB_NO_WAKEUP);
	return 0;
}

/* The loader drops its reference just before the init code goes. */
SEC("raw_tp/module_put")
int module_started(__u64 *ctx)
{
	const struct module *module = (const struct module *)ctx[0];
	__u64 key = ctx[0];
	const __u64 *loader = bpf_map_lookup_elem(&loaders, &key);
	struct module_summary summary = { { bpf_ktime_get_ns(), MODULE_STARTED } };

	if (!loader || *loader != bpf_get_current_pid_tgid() ||
	    BPF_CORE_READ(module, state) != MODULE_STATE_LIVE)
		return 0;
	bpf_map_delete_elem(&loaders, &key);
	bpf_probe_read_kernel_str(summary.name, sizeof(summary.name), &module->name);
	bpf_ringbuf_output(&messages, &summary, sizeof(summary), BPF_RB_NO_WAKEUP);
	return 0;
}
