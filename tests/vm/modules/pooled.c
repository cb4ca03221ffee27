// SPDX-License-Identifier: GPL-2.0-or-later
/* A module with a pool of its own, from which it leaks 7 pieces of 48 bytes. */
#include <linux/module.h>

struct piece {
	char bytes[64];
};

static struct piece pieces[64];
static DECLARE_BITMAP(taken, 64);
static void *volatile last;

void *pooled_get(int hint, unsigned int length);
void pooled_put(int hint, void *piece);

noinline void *pooled_get(int hint, unsigned int length)
{
	unsigned long at = find_next_zero_bit(taken, 64, hint);

	if (at == 64 || length > sizeof(struct piece))
		return NULL;
	__set_bit(at, taken);
	return &pieces[at];
}

noinline void pooled_put(int hint, void *piece)
{
	__clear_bit((struct piece *)piece - pieces + hint, taken);
}

static noinline void pooled_lose(void)
{
	for (int i = 0; i < 7; i++)
		last = pooled_get(0, 48);
}

static noinline void pooled_tidy(void)
{
	for (int i = 0; i < 100; i++)
		pooled_put(0, pooled_get(0, 16));
	last = pooled_get(0, 1000);
}

static int pooled_init(void)
{
	pooled_tidy();
	pooled_lose();
	return 0;
}

static void pooled_exit(void)
{
}

module_init(pooled_init);
module_exit(pooled_exit);
MODULE_DESCRIPTION("A private pool, for kmperf's tests");
MODULE_LICENSE("GPL");
