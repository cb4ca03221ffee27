// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What the kmem tracepoints leave out: bulk allocations and frees, kfree_rcu and vmalloc.
 * When sampling, also the tracepoints themselves. These are raw attachments, which change
 * nothing for other tracers. util/record/hooks.c chooses the programs and their targets.
 */
#include "util/record/bpf/kmem-sink.h"

/* Kernels before 5.17 have no bpf_loop(), and can follow only this many of a batch. */
#define UNROLLED_BATCH 512
#define STACK_LOOK 6
#define VM_ALLOC 0x2
#define VM_NO_GUARD 0x40
#define GFP_MOVABLE 0x08
#define GFP_RECLAIMABLE 0x10
#define LARGEST_RCU_OFFSET 4096

struct kmem_cache {
	unsigned int size;
	unsigned int object_size;
	const char *name;
} KERNEL_TYPE;

struct vm_struct {
	void *addr;
	unsigned long size;
	unsigned long flags;
	const void *caller;
} KERNEL_TYPE;

struct trace_event_raw_mm_page_alloc {
	unsigned long pfn;
} KERNEL_TYPE;

static __always_inline void send_object(void *ctx, void *map, enum hook_event event,
					struct hook_slab_alloc *payload, __u64 cache)
{
	if (!is_wanted() || !remember_object(payload->ptr))
		return;
	if (cache)
		bpf_probe_read_kernel_str(payload->name, sizeof(payload->name),
					  BPF_CORE_READ((struct kmem_cache *)cache, name));
	payload->name_loc = sizeof(payload->name) << 16 | offsetof(struct hook_slab_alloc, name);
	send(ctx, map, event, &payload->common,
	     cache ? sizeof(*payload) : offsetof(struct hook_slab_alloc, name));
}

/* An allocation that is not picked still proves that a picked one at its address is gone. */
static __always_inline void pass_over(void *ctx, __u64 ptr)
{
	if (forget_object(ptr))
		send_free(ctx, &out_slab_reused, HOOK_SLAB_REUSED, ptr);
}

/* The two events of a large kmalloc that is traced twice must share one throw of the dice. */
static __always_inline bool is_kmalloc_picked(__u64 ptr, __u64 size)
{
	struct recent *last = size > 2 * settings.page_size ? recent() : NULL;

	if (!last)
		return is_picked(size);
	if (last->large_ptr == ptr && last->large_size == size) {
		last->large_ptr = 0;
		return last->large_picked;
	}
	last->large_ptr = ptr;
	last->large_size = size;
	last->large_picked = is_picked(size);
	return last->large_picked;
}

/* Reads each argument at a constant offset, as the verifier demands. */
#define ARGUMENT(ctx, n)                                                                           \
	({                                                                                         \
		__u64 value_;                                                                      \
		asm volatile("%0 = *(u64 *)(%1 + %2)" : "=r"(value_) : "r"(ctx), "i"(8 * (n)));    \
		value_;                                                                            \
	})
#define SIZED_ARGUMENT(ctx, n)                                                                     \
	(settings.slab_arguments == SLAB_ARGUMENTS_6_0 ? ARGUMENT(ctx, (n) + 1) : ARGUMENT(ctx, n))

static __always_inline int sample_sized(__u64 *ctx, bool is_kmalloc, bool has_node)
{
	__u64 size = SIZED_ARGUMENT(ctx, 3);

	if (is_kmalloc ? is_kmalloc_picked(ctx[1], size) : is_picked(size)) {
		struct hook_slab_alloc payload = {
			.call_site = ctx[0],
			.ptr = ctx[1],
			.bytes_req = SIZED_ARGUMENT(ctx, 2),
			.bytes_alloc = size,
			.gfp_flags = SIZED_ARGUMENT(ctx, 4),
			.node = has_node ? SIZED_ARGUMENT(ctx, 5) : -1,
		};

		if (is_kmalloc)
			send_object(ctx, &out_kmalloc, HOOK_KMALLOC, &payload, 0);
		else
			send_object(ctx, &out_slab_alloc, HOOK_SLAB_ALLOC, &payload, 0);
	} else {
		pass_over(ctx, ctx[1]);
	}
	return 0;
}

SEC("raw_tp/kmalloc")
int sample_kmalloc(__u64 *ctx)
{
	return sample_sized(ctx, true, settings.slab_arguments == SLAB_ARGUMENTS_NEW);
}

SEC("raw_tp/kmalloc_node")
int sample_kmalloc_node(__u64 *ctx)
{
	return sample_sized(ctx, true, true);
}

SEC("raw_tp/kmem_cache_alloc")
int sample_old_cache_alloc(__u64 *ctx)
{
	return sample_sized(ctx, false, false);
}

SEC("raw_tp/kmem_cache_alloc_node")
int sample_cache_alloc_node(__u64 *ctx)
{
	return sample_sized(ctx, false, true);
}

SEC("raw_tp/kmem_cache_alloc")
int sample_cache_alloc(__u64 *ctx)
{
	struct kmem_cache *cache = (struct kmem_cache *)ctx[2];
	__u32 size = BPF_CORE_READ(cache, size);

	if (is_picked(size)) {
		struct hook_slab_alloc payload = {
			.call_site = ctx[0],
			.ptr = ctx[1],
			.bytes_req = BPF_CORE_READ(cache, object_size),
			.bytes_alloc = size,
			.gfp_flags = ctx[3],
			.node = ctx[4],
		};

		send_object(ctx, &out_slab_alloc, HOOK_SLAB_ALLOC, &payload, (__u64)cache);
	} else {
		pass_over(ctx, ctx[1]);
	}
	return 0;
}

static __always_inline int object_freed(void *ctx, __u64 ptr)
{
	if (forget_object(ptr))
		send_free(ctx, &out_slab_free, HOOK_SLAB_FREE, ptr);
	return 0;
}

SEC("raw_tp/kfree")
int sample_kfree(__u64 *ctx)
{
	return object_freed(ctx, ctx[1]);
}

SEC("raw_tp/kmem_cache_free")
int sample_cache_free(__u64 *ctx)
{
	return object_freed(ctx, ctx[1]);
}

SEC("raw_tp/mm_page_alloc")
int sample_page_alloc(__u64 *ctx)
{
	struct hook_page payload = { .order = ctx[1], .gfp_flags = ctx[2], .migratetype = ctx[3] };
	struct recent *last = recent();

	if (last)
		last->page = ctx[0];
	page_allocated(ctx, ctx[0], &payload);
	return 0;
}

SEC("raw_tp/mm_page_free")
int sample_page_free(__u64 *ctx)
{
	struct hook_page payload = { .pfn = pfn_of(ctx[0]), .order = ctx[1] };

	if (mark_pages(payload.pfn, payload.order, false))
		send(ctx, &out_page_free, HOOK_PAGE_FREE, &payload.common, sizeof(payload));
	return 0;
}

/* These two see the same page of the recorder's, which tells how a struct page maps to its frame.
 */
SEC("raw_tp/mm_page_alloc")
int probe_page(__u64 *ctx)
{
	if (is_own() && ctx[0])
		state.probed_page = ctx[0];
	state.probed_page_size = bpf_core_type_size(struct page);
	return 0;
}

SEC("tp/kmem/mm_page_alloc")
int probe_pfn(struct trace_event_raw_mm_page_alloc *event)
{
	if (is_own() && event->pfn != ~0UL)
		state.probed_pfn = event->pfn;
	return 1; /* 0 would hide the event from other tracers */
}

struct batch {
	void *ctx;
	__u64 array;
	__u64 cache;
	struct hook_slab_alloc object;
	struct hook_page page;
};

static __always_inline __u64 batch_item(const struct batch *batch, __u32 i)
{
	__u64 item = 0;

	bpf_probe_read_kernel(&item, sizeof(item), (void *)(batch->array + i * sizeof(item)));
	return item;
}

static __always_inline long free_item(__u32 i, struct batch *batch)
{
	return object_freed(batch->ctx, batch_item(batch, i));
}

static __always_inline long alloc_item(__u32 i, struct batch *batch)
{
	if (is_picked(batch->object.bytes_alloc)) {
		batch->object.ptr = batch_item(batch, i);
		send_object(batch->ctx, &out_slab_alloc, HOOK_SLAB_ALLOC, &batch->object,
			    batch->cache);
	}
	return 0;
}

/* The allocator's way out, for one page, goes through the tracepoint. */
static __always_inline long page_item(__u32 i, struct batch *batch)
{
	__u64 page = batch_item(batch, i);
	struct recent *last = recent();

	if (page && last && page != last->page)
		page_allocated(batch->ctx, page, &batch->page);
	return 0;
}

/* The stack begins with this program and its trampoline; the caller follows the traced function. */
static __always_inline __u64 return_address(void *ctx)
{
	__u64 stack[STACK_LOOK] = { 0 }, function = bpf_get_func_ip(ctx);

	bpf_get_stack(ctx, stack, sizeof(stack), 0);
	for (int i = 0; i < STACK_LOOK - 1; i++)
		if (stack[i] - function < 32)
			return stack[i + 1];
	return 0;
}

/* Each returns the number of items. */
static __always_inline __u64 begin_free(__u64 *ctx, struct batch *batch)
{
	bpf_probe_read_kernel(&batch->array, sizeof(batch->array), &ctx[2]);
	return ctx[1];
}

static __always_inline __u64 begin_alloc(__u64 *ctx, struct batch *batch)
{
	struct kmem_cache *cache = (struct kmem_cache *)ctx[0];

	if (!(__u32)ctx[4])
		return 0;
	batch->cache = (__u64)cache;
	bpf_probe_read_kernel(&batch->array, sizeof(batch->array), &ctx[3]);
	batch->object = (struct hook_slab_alloc){ .bytes_req = cache->object_size,
						  .bytes_alloc = cache->size,
						  .gfp_flags = ctx[1],
						  .node = -1 };
	/* A sample has its whole stack. */
	if (!settings.sample_size &&
	    bpf_core_enum_value_exists(enum bpf_func_id, BPF_FUNC_get_func_ip))
		batch->object.call_site = return_address(ctx);
	return ctx[2];
}

static __always_inline __u64 begin_page(__u64 *ctx, struct batch *batch)
{
	__u32 gfp = ctx[0];

	bpf_probe_read_kernel(&batch->array, sizeof(batch->array),
			      &ctx[settings.bulk_array_argument & 7]);
	batch->page = (struct hook_page){ .gfp_flags = gfp,
					  .migratetype = gfp & GFP_MOVABLE	 ? 1
							 : gfp & GFP_RECLAIMABLE ? 2
										 : 0,
					  .bulk = 1 };
	return batch->array ? (__u32)ctx[3] : 0;
}

#define BATCH_PROGRAMS(section, kind)                                                              \
	static long kind##_callback(__u32 i, struct batch *batch)                                  \
	{                                                                                          \
		return kind##_item(i, batch);                                                      \
	}                                                                                          \
	SEC(section) int bulk_##kind(__u64 *ctx)                                                   \
	{                                                                                          \
		struct batch batch = { ctx };                                                      \
                                                                                                   \
		bpf_loop(begin_##kind(ctx, &batch), kind##_callback, &batch, 0);                   \
		return 0;                                                                          \
	}                                                                                          \
	SEC(section) int bulk_##kind##_unrolled(__u64 *ctx)                                        \
	{                                                                                          \
		struct batch batch = { ctx };                                                      \
		__u64 count = begin_##kind(ctx, &batch);                                           \
                                                                                                   \
		for (__u32 i = 0; i < UNROLLED_BATCH && i < count; i++)                            \
			kind##_item(i, &batch);                                                    \
		if (count > UNROLLED_BATCH)                                                        \
			count_lost(count - UNROLLED_BATCH);                                        \
		return 0;                                                                          \
	}

BATCH_PROGRAMS("fentry", free)
BATCH_PROGRAMS("fexit", alloc)
BATCH_PROGRAMS("fexit", page)

/* Before Linux 6.3 the second argument is the offset of the head within the object. */
SEC("fentry")
int rcu_free(__u64 *ctx)
{
	__u64 arguments[2] = { 0 }, ptr;

	bpf_probe_read_kernel(arguments, sizeof(arguments), ctx);
	ptr = arguments[1] < LARGEST_RCU_OFFSET ? arguments[0] - arguments[1] : arguments[1];
	if (settings.sample_size)
		return object_freed(ctx, ptr);
	send_free(ctx, &out_kfree_rcu, HOOK_KFREE_RCU, ptr);
	return 0;
}

/* Other areas only map memory that exists anyway. */
static __always_inline bool holds_memory(const struct vm_struct *area)
{
	return area && (BPF_CORE_READ(area, flags) & VM_ALLOC);
}

static __always_inline int area_made(void *ctx, __u64 result)
{
	const struct vm_struct *area = (const struct vm_struct *)result;
	struct hook_vmalloc payload;

	if (!holds_memory(area) || !is_wanted())
		return 0;
	payload.call_site = (__u64)BPF_CORE_READ(area, caller);
	payload.ptr = (__u64)BPF_CORE_READ(area, addr);
	payload.size = BPF_CORE_READ(area, size) -
		       (BPF_CORE_READ(area, flags) & VM_NO_GUARD ? 0 : settings.page_size);
	send(ctx, &out_vmalloc, HOOK_VMALLOC, &payload.common, sizeof(payload));
	return 0;
}

SEC("fexit")
int area_alloc(__u64 *ctx)
{
	__u64 result = 0;

	bpf_get_func_ret(ctx, &result);
	return area_made(ctx, result);
}

/* The function has nine arguments, which is too many for fexit before Linux 6.5. */
SEC("kretprobe/__get_vm_area_node")
int area_alloc_kprobe(__u64 *registers)
{
#if defined(BPF_FOR_x86_64)
	return area_made(registers, registers[10]);
#else
	return area_made(registers, registers[0]);
#endif
}

SEC("fexit")
int area_free(__u64 *ctx)
{
	const struct vm_struct *area = (const struct vm_struct *)ctx[1];

	if (holds_memory(area))
		send_free(ctx, &out_vfree, HOOK_VFREE, (__u64)BPF_CORE_READ(area, addr));
	return 0;
}
