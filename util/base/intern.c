// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/base/intern.h"

#include "util/base/hash.h"

#define FIRST_SIZE 64

void interner__exit(struct interner *in)
{
	vec__exit(&in->items);
	free(in->slots);
	arena__exit(&in->arena);
	*in = (struct interner){ 0 };
}

static u32 *find_slot(const struct interner *in, const struct interned *wanted)
{
	for (size_t i = wanted->hash & in->mask;; i = (i + 1) & in->mask) {
		const struct interned *item;

		if (!in->slots[i])
			return &in->slots[i];
		item = &in->items.at[in->slots[i] - 1];
		if (item->hash == wanted->hash && item->size == wanted->size &&
		    (!item->size || !memcmp(item->data, wanted->data, item->size)))
			return &in->slots[i];
	}
}

static void grow(struct interner *in)
{
	size_t size = in->slots ? 2 * (in->mask + 1) : FIRST_SIZE;

	if (!in->slots)
		in->seed = hash__seed();
	free(in->slots);
	in->slots = xcalloc(size, sizeof(*in->slots));
	in->mask = size - 1;
	for (size_t i = 0; i < in->items.nr; i++)
		*find_slot(in, &in->items.at[i]) = (u32)i + 1;
}

static struct interned describe(const struct interner *in, const void *data, size_t size)
{
	return (struct interned){ data, (u32)size,
				  size ? (u32)hash__bytes(in->seed, data, size) : 0 };
}

u32 interner__add(struct interner *in, const void *data, size_t size)
{
	struct interned item;
	u32 *slot;

	if (!in->slots || in->items.nr > in->mask / 2)
		grow(in);
	item = describe(in, data, size);
	slot = find_slot(in, &item);
	if (!*slot) {
		item.data = arena__copy(&in->arena, data, size);
		vec__push(&in->items, item);
		*slot = (u32)in->items.nr;
	}
	return *slot;
}

u32 interner__find(const struct interner *in, const void *data, size_t size)
{
	struct interned item = describe(in, data, size);

	return in->slots ? *find_slot(in, &item) : 0;
}

const char *interner__text(struct interner *in, const char *text)
{
	return text ? interner__data(in, interner__add(in, text, strlen(text))) : NULL;
}

const char *interner__text_within(struct interner *in, const char *text, size_t most)
{
	bool full = most && in->items.nr >= most && !interner__find(in, text, strlen(text));

	return interner__text(in, full ? OTHER_NAME : text);
}
