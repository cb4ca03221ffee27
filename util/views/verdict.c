// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/views/verdict.h"

#include "util/base/text.h"

/* Fewer cannot show a steady rise. */
#define FEWEST_GROWING 6

const char *verdict__name(enum verdict verdict)
{
	static const char *const names[NR_VERDICTS] = { "held", "uncertain", "growing", "leaked" };

	return names[verdict];
}

static struct judgement held(const char *reason)
{
	return (struct judgement){ VERDICT_HELD, xstrdup(reason) };
}

static struct judgement by_trend(const struct stock *stock, struct trend trend)
{
	if (stock->samples < FEWEST_GROWING && stock->objects > stock->samples)
		return held("it has too few samples to tell whether it grows");
	if (stock->samples < FEWEST_GROWING && trend.shape == TREND_GROWING)
		return held("it rose, but in too few allocations to tell whether it goes on");
	if (trend.shape == TREND_GROWING)
		return (struct judgement){
			VERDICT_GROWING,
			xasprintf("it rose steadily through the recording, by %s a second",
				  text__size(trend.per_second).text)
		};
	if (trend.shape == TREND_LEVELLED)
		return held("it filled up, then levelled off");
	return held(trend.shape == TREND_STEP ? "it came at once, and stayed"
					      : "it is outstanding, and not growing");
}

static struct judgement on_behalf(const struct stock *stock)
{
	if (stock->unloads < 2)
		return (struct judgement){
			VERDICT_HELD, xasprintf("core code allocated it for %s, and may keep it; "
						"--repeat 3 shows whether every load adds more",
						stock->module)
		};
	if (stock->loads < stock->unloads)
		return (struct judgement){ VERDICT_HELD,
					   xasprintf("core code allocated it for %s, but only %llu "
						     "of %llu loads added to it",
						     stock->module, stock->loads, stock->unloads) };
	return (struct judgement){
		VERDICT_LEAKED,
		xasprintf("core code allocated it for %s, and each of %llu loads added more",
			  stock->module, stock->unloads)
	};
}

static struct judgement at_face_value(const struct stock *stock, struct trend trend)
{
	switch (stock->kind) {
	case STOCK_ORPHANED:
		return (struct judgement){ VERDICT_LEAKED,
					   xasprintf("%s allocated it, and has been unloaded",
						     stock->module) };
	case STOCK_UNPLACED:
		return (struct judgement){
			VERDICT_UNCERTAIN,
			xstrdup("it may be of a module that went before its addresses were read")
		};
	case STOCK_ON_BEHALF:
		return on_behalf(stock);
	case STOCK_RECLAIMABLE:
		return held(
			"it is in a reclaimable cache, which the kernel shrinks under pressure");
	case STOCK_USER_PAGES:
		return held("these are pages of programs or of the page cache");
	case STOCK_BACKING:
		return held("these pages back another allocator, and outlive the code that caused "
			    "them");
	default:
		return by_trend(stock, trend);
	}
}

/* Why missed frees could explain all of it, or NULL. The caller frees it. */
static char *doubt(const struct stock *stock, enum verdict verdict, const struct doubts *doubts)
{
	u64 unseen = stock->row->tally.unseen_frees + stock->unseen_earlier;
	/* Skips take a small share of any code's frees, so they explain only a remainder. */
	bool mostly_freed = stock->objects <= stock->row->tally.frees;
	u64 lost = doubts->lost_events + (mostly_freed ? doubts->skipped_events : 0);

	if (doubts->partial)
		return xstrdup("frees were recorded only for some tasks or CPUs");
	if (lost >= stock->samples)
		return xasprintf("the %llu lost event%s could include its frees", lost,
				 text__plural(lost));
	/* Where the silent paths are recorded, an unseen free is a lone accident, not a sign of
	 * more. */
	if (unseen && (doubts->silent_frees || unseen >= stock->objects / 10))
		return xasprintf("%llu of this code's objects went with no free event, and these "
				 "may have too",
				 unseen);
	if (doubts->silent_frees && verdict == VERDICT_LEAKED)
		return xasprintf(
			"%s is unloaded, but frees in bulk and by kfree_rcu were not recorded",
			stock->module);
	return NULL;
}

struct judgement verdict__judge(const struct stock *stock, struct trend trend,
				const struct doubts *doubts)
{
	struct judgement judgement = at_face_value(stock, trend);
	/* The other kinds are no leak, whether or not they are still there. */
	char *reason =
		stock->kind <= STOCK_ON_BEHALF ? doubt(stock, judgement.verdict, doubts) : NULL;

	if (!reason)
		return judgement;
	free(judgement.reason);
	return (struct judgement){ VERDICT_UNCERTAIN, reason };
}
