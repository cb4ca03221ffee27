// SPDX-License-Identifier: GPL-2.0-or-later
/* From a sample's addresses to the session's frames and stacks. */
#include "util/session/session.h"

u32 session__new_frame(struct session *session, u64 address)
{
	struct location at = kernel__locate(&session->kernel, address);
	struct frame frame = { address, at.offset, at.function, at.module, at.load };
	u32 id = stacks__add_frame(&session->stacks, &frame);

	map__put(&session->frame_of_address, address, id);
	return id;
}

/* The addresses after the kernel's marker, or before any marker, up to the next one. */
static struct cursor kernel_part(const struct sample *sample)
{
	u32 first = sample__chain_at(sample, 0) == (u64)PERF_CONTEXT_KERNEL, end = first;

	while (end < MIN(sample->chain_size, MAX_STACK_DEPTH) &&
	       sample__chain_at(sample, end) < (u64)PERF_CONTEXT_MAX)
		end++;
	return cursor__over(sample->chain + first * sizeof(u64), (end - first) * sizeof(u64),
			    sample->swap);
}

u32 session__stack(struct session *session, const struct sample *sample)
{
	u32 frames[MAX_STACK_DEPTH], id;
	struct stack stack = { frames };
	struct cursor chain;
	u64 hash;

	if (!sample->chain_size)
		return 0;
	chain = kernel_part(sample);
	/* The seeded hash stands for the chain: a million chains collide once in 30 million runs.
	 */
	hash = hash__bytes(session->chain_seed, chain.at, cursor__left(&chain));
	id = (u32)map__get(&session->stack_of_chain, hash);
	if (likely(id))
		return id;
	while (cursor__left(&chain))
		frames[stack.depth++] = session__frame(session, cursor__u64(&chain));
	id = stacks__add(&session->stacks, stack);
	if (id)
		map__put(&session->stack_of_chain, hash, id);
	return id;
}
