// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/ledger/caches.h"

#include "util/base/parse.h"

#include <fnmatch.h>

#define SMALLEST_CLASS 8

void cache_names__exit(struct cache_names *names)
{
	map__exit(&names->of_class);
}

static bool is_class(u64 size)
{
	return size && (powerof2(size) || size == 96 || size == 192);
}

/* With debugging on, an object takes more than its class, so the request must tell. */
static u64 size_class(u64 requested, u64 allocated)
{
	u64 size = SMALLEST_CLASS;

	if (is_class(allocated) && (allocated < 2 * requested || allocated <= 128))
		return allocated;
	while (size < requested)
		size = size == 64 || size == 128   ? size + size / 2
		       : size == 96 || size == 192 ? size / 3 * 4
						   : 2 * size;
	return size;
}

static bool has_flag(const struct key_context *ctx, u64 gfp, const char *name)
{
	vec__for_each(flag, &ctx->gfp)
		if (!strcmp(flag->name + strspn(flag->name, "_"), name))
			return (gfp & flag->bits) == flag->bits;
	return false;
}

static char *spell(const struct key_context *ctx, u64 size, u64 gfp, u64 page_size)
{
	const char *family = "kmalloc";

	if (size > 2 * page_size)
		return xstrdup(LARGE_KMALLOC);
	if (has_flag(ctx, gfp, "GFP_DMA"))
		family = "dma-kmalloc";
	else if (has_flag(ctx, gfp, "GFP_RECLAIMABLE"))
		family = "kmalloc-rcl";
	else if (ctx->has_cg_caches && has_flag(ctx, gfp, "GFP_ACCOUNT"))
		family = "kmalloc-cg";
	return size < KIB ? xasprintf("%s-%llu", family, size)
			  : xasprintf("%s-%lluk", family, size / KIB);
}

const char *cache_names__of_kmalloc(struct cache_names *names, struct key_context *ctx,
				    u64 requested, u64 allocated, u64 gfp, u64 page_size)
{
	u64 size = size_class(MIN(requested, 4 * page_size), MIN(allocated, 4 * page_size));
	u64 key = gfp << 32 | size;
	const char *name = map__get_pointer(&names->of_class, key);

	if (!name) {
		AUTO_FREE char *spelled = spell(ctx, size, gfp, page_size);

		name = key_context__text(ctx, spelled);
		map__put_pointer(&names->of_class, key, name);
	}
	return name;
}

u64 cache__question(u64 call_site, u64 size)
{
	return QUESTION | hash__word(hash__word(FACT_CACHE, call_site), size) >> 1;
}

char *cache__name_by_size(u64 size)
{
	return xasprintf("[%llu-byte cache]", size);
}

const char *cache__name(struct key_context *ctx, const u64 *facts)
{
	const char *name = lessons__answer(&ctx->lessons, facts[FACT_CACHE]);
	AUTO_FREE char *by_size = NULL;

	if (!name && facts[FACT_CACHE])
		name = lessons__answer(&ctx->lessons, cache__question(0, facts[FACT_SIZE]));
	if (!name && facts[FACT_CACHE] && facts[FACT_SIZE])
		by_size = cache__name_by_size(facts[FACT_SIZE]);
	return key_context__text(ctx, name ? name : by_size);
}

void cache__set_reclaimable(struct key_context *ctx, const char *names)
{
	for (size_t len; *names; names += len + (names[len] != '\0')) {
		len = strcspn(names, "\n");
		interner__add(&ctx->reclaimable, names, len);
	}
}

bool cache__is_reclaimable(const struct key_context *ctx, const char *name)
{
	static const char *const usual[] = {
		"dentry",	   "*inode_cache",  "*_inode",
		"xfs_ili",	   "xfs_buf",	    "buffer_head",
		"radix_tree_node", "kmalloc-rcl-*", "ext4_extent_status",
		"extent_status",   "dquot"
	};

	if (ctx->reclaimable.items.nr)
		return interner__find(&ctx->reclaimable, name, strlen(name));
	/* These inodes cannot be evicted. */
	if (starts_with(name, "shmem_") || starts_with(name, "hugetlbfs_") ||
	    starts_with(name, "mqueue_"))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(usual); i++)
		if (!fnmatch(usual[i], name, 0))
			return true;
	return false;
}
