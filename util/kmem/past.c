// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/kmem/past.h"

/* So that sums of weighted counts cannot wrap. */
static u64 take_count(struct cursor *c)
{
	u64 count = cursor__u64(c);

	return MIN(count, UINT32_MAX);
}

void past__note(struct past *past, const struct note *note, bool swap)
{
	struct cursor c = cursor__over(note->payload.at, note->payload.nr, swap);

	if (note->kind != NOTE_PAST)
		return;
	past__exit(past);
	past->lost = take_count(&c);
	past->skipped = take_count(&c);
	while (cursor__left(&c) >= 2 * sizeof(u64)) {
		u64 call_site = cursor__u64(&c), count = take_count(&c);

		if (count)
			map__put(&past->unseen, call_site, count);
	}
}

void past__exit(struct past *past)
{
	map__exit(&past->unseen);
}
