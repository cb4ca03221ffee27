/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A module that leaks, or does not, as its parameters say. NAMED() gives its functions names. */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

static int leak, init_leak, tidy, batch, drip;
static bool fail;
module_param(leak, int, 0);	 /* objects of 64 bytes that a lasting function leaks */
module_param(init_leak, int, 0); /* those that the init function leaks */
module_param(tidy, int, 0);	 /* those that are held until the unload */
module_param(batch, int, 0);	 /* those of one bulk allocation, of which all but 7 are freed */
module_param(drip, int, 0);	 /* bytes leaked four times a second */
module_param(fail, bool, 0);

static void *volatile last;
static void *held[4096];
static struct kmem_cache *cache;

static noinline void NAMED(lose)(void)
{
	for (int i = 0; i < leak; i++)
		last = kmalloc(64, GFP_KERNEL);
}

static noinline void NAMED(hold)(void)
{
	for (int i = 0; i < tidy; i++)
		held[i] = kmalloc(64, GFP_KERNEL);
}

static noinline void NAMED(batch)(void)
{
	cache = kmem_cache_create(KBUILD_MODNAME, 128, 0, 0, NULL);
	if (cache && kmem_cache_alloc_bulk(cache, GFP_KERNEL, batch, held))
		kmem_cache_free_bulk(cache, batch - 7, held);
}

static void NAMED(drip)(struct work_struct *work)
{
	last = kmalloc(drip, GFP_KERNEL);
	schedule_delayed_work(to_delayed_work(work), HZ / 4);
}
static DECLARE_DELAYED_WORK(dripping, NAMED(drip));

static int __init NAMED(init)(void)
{
	if (tidy > ARRAY_SIZE(held) || batch > ARRAY_SIZE(held))
		return -EINVAL;
	for (int i = 0; i < init_leak; i++)
		last = kmalloc(64, GFP_KERNEL);
	NAMED(lose)();
	if (fail)
		return -ENODEV;
	if (batch)
		NAMED(batch)();
	NAMED(hold)();
	if (drip)
		schedule_delayed_work(&dripping, 0);
	return 0;
}

static void __exit NAMED(exit)(void)
{
	cancel_delayed_work_sync(&dripping);
	for (int i = 0; i < tidy; i++)
		kfree(held[i]);
}

/* The kernel's macros would quote a name before expanding it. */
#define ENDS(first, last) module_init(first) module_exit(last)
ENDS(NAMED(init), NAMED(exit));
MODULE_DESCRIPTION("Leaks on request");
MODULE_LICENSE("GPL");
