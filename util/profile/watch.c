// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/profile/watch.h"

#define SAMPLE_UNIT 256
#define KEPT_EIGHTHS 7 /* as in perf */
#define MOST_NAMES 65536
/* Samples of a task still come for a moment after the record of its exit. */
#define SWEEP_INTERVAL NSEC_PER_SEC

int watch__set_delay(struct watch *watch, const char *text, struct error *err)
{
	u64 delay;

	if (parse_duration(text, &delay, err))
		return -1;
	if (delay < SHORTEST_DELAY || delay > LONGEST_DELAY)
		return error__set(err, "'%s' is not between 100ms and 1h", text);
	watch->delay = delay;
	return 0;
}

void watch__start(struct watch *watch, struct session *session, u64 now)
{
	watch->profile = profile__new(session, watch->options);
	watch->profile->unit = SAMPLE_UNIT;
	watch->ranked_at = watch->swept_at = now;
	session->tasks.most_names = session->cgroups.most_paths = MOST_NAMES;
}

void watch__exit(struct watch *watch)
{
	histograms__exit(&watch->shown);
	profile__delete_p(&watch->profile);
}

static int rank(struct watch *watch, u64 now, struct error *err)
{
	u64 samples = watch->profile->session->coverage.samples;

	if (!watch->frozen) {
		histograms__exit(&watch->shown);
		watch->shown = (struct histograms){ 0 };
		if (profile__histograms(watch->profile, &watch->shown, err))
			return -1;
		/* The last interval also gets the samples that were on their way, so its rate is
		 * too high. */
		if (!watch->ended || !watch->rankings)
			watch->rate = (u64)((double)(samples - watch->samples) * NSEC_PER_SEC /
					    (double)MAX(now - watch->ranked_at, 1));
		watch->rankings++;
	}
	watch->samples = samples;
	watch->ranked_at = now;
	profile__decay(watch->profile, watch->zero ? 0 : KEPT_EIGHTHS);
	return !watch->frozen;
}

/* Well short of the limits at which a profile gives up. */
static bool is_crowded(const struct profile *profile)
{
	return profile->bytes > MAX_PROFILE_BYTES / 8 ||
	       profile->spots.items.nr > MAX_PROFILE_ROWS / 8;
}

int watch__tick(struct watch *watch, u64 now, struct error *err)
{
	if (now - watch->swept_at >= SWEEP_INTERVAL) {
		resolver__sweep(watch->profile->resolver);
		watch->swept_at = now;
	}
	while (is_crowded(watch->profile))
		profile__decay(watch->profile, KEPT_EIGHTHS / 2);
	if (watch->paused)
		watch->ranked_at = now;
	return now - watch->ranked_at >= watch->delay ? rank(watch, now, err) : 0;
}

int watch__finish(struct watch *watch, u64 now, struct error *err)
{
	bool all_shown = watch->rankings && !watch->frozen &&
			 watch->samples == watch->profile->session->coverage.samples;

	watch->ended = true;
	watch->frozen = false;
	return all_shown ? 0 : rank(watch, now, err);
}

int watch__set_keys(struct watch *watch, const char *list, struct error *err)
{
	struct profile_options changed = *watch->options;

	if (profile_options__set_keys(&changed, list, err))
		return -1;
	*watch->options = changed;
	profile__decay(watch->profile, 0);
	return 0;
}
