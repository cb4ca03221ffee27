// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/kmem/callers.h"

#include "util/base/parse.h"
#include "util/session/kernel.h"

/* Beginnings of names, without their leading underscores. */
static const char *const page_allocator[] = {
	"traceiter_",
	"perf_trace_",
	"perf_tp_event",
	"trace_mm_page_alloc",
	"post_alloc_hook",
	"prep_new_page",
	"get_page_from_freelist",
	"alloc_page",
	"alloc_frozen_pages",
	"get_free_page",
	"get_zeroed_page",
	"folio_alloc",
	"vma_alloc_folio",
	NULL,
};

static bool is_one_of(const char *function, const char *const *prefixes)
{
	function += strspn(function, "_");
	while (*prefixes && !starts_with(function, *prefixes))
		prefixes++;
	return *prefixes;
}

static bool in_core(const struct frame *frame)
{
	return frame->module && !strcmp(frame->module, CORE_MODULE);
}

u32 callers__outside_page_allocator(const struct stacks *stacks, u32 id)
{
	struct stack stack = stacks__get(stacks, id);

	for (size_t i = 0; i < stack.depth; i++) {
		const struct frame *frame = stacks__frame(stacks, stack.frames[i]);

		/* A chain begins within the allocator; unnamed, its end cannot be found. */
		if (!frame->function && !i && in_core(frame))
			return 0;
		if (!frame->function || !in_core(frame) ||
		    !is_one_of(frame->function, page_allocator))
			return stack.frames[i];
	}
	return 0;
}
