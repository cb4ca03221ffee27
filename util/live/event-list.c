// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/live/event-list.h"

#include "util/event/names.h"
#include "util/live/perf-event.h"
#include "util/live/tracefs.h"

#include <errno.h>
#include <fnmatch.h>

static const struct event_kind {
	u32 type;
	const char *word;
	const char *long_word;
	const char *title;
} kinds[] = {
	{ PERF_TYPE_HARDWARE, "hw", "hardware", "Hardware event" },
	{ PERF_TYPE_SOFTWARE, "sw", "software", "Software event" },
	{ PERF_TYPE_HW_CACHE, "cache", "hwcache", "Hardware cache event" },
	{ PERF_TYPE_TRACEPOINT, "tracepoint", "tracepoint", "Tracepoint event" },
};

/* A software event that we may not open is there all the same. */
static bool is_supported(u32 type, u64 config)
{
	const struct perf_event_attr attr = { .type = type,
					      .size = WRITTEN_ATTR_SIZE,
					      .config = config,
					      .disabled = true,
					      .exclude_kernel = true };
	AUTO_CLOSE int fd = perf_event__open(&attr, 0, -1);

	return fd >= 0 || (type == PERF_TYPE_SOFTWARE && errno != ENOENT);
}

static bool matches(const char *glob, const char *name)
{
	return name && !fnmatch(glob, name, FNM_CASEFOLD);
}

static void find_counters(u32 type, const char *glob, struct strlist *found)
{
	for (const struct event_name *known = event_names; known->name; known++) {
		if (known->type == type &&
		    (matches(glob, known->name) || matches(glob, known->alias)) &&
		    is_supported(type, known->config))
			strlist__addf(found, "%s%s%s", known->name, known->alias ? " OR " : "",
				      known->alias ?: "");
	}
}

static int find_tracepoints(const char *glob, struct strlist *found, struct error *err)
{
	AUTO(strlist__exit) struct strlist all = { 0 };

	if (tracepoints__match("*", "*", &all, err))
		return -1;
	vec__for_each(name, &all) {
		if (matches(glob, *name))
			strlist__add(found, *name);
	}
	return 0;
}

static int compare_events(const void *a, const void *b)
{
	return strcmp(((const struct listed_event *)a)->names,
		      ((const struct listed_event *)b)->names);
}

static int add_kind(struct event_list *list, const struct event_kind *kind, const char *glob,
		    struct error *err)
{
	AUTO(strlist__exit) struct strlist found = { 0 };

	if (kind->type != PERF_TYPE_TRACEPOINT)
		find_counters(kind->type, glob, &found);
	else if (find_tracepoints(glob, &found, err))
		return -1;
	vec__for_each(names, &found)
		vec__push(list, (struct listed_event){ xstrdup(*names), kind->title });
	if (found.nr)
		qsort(list->at + list->nr - found.nr, found.nr, sizeof(*list->at), compare_events);
	return 0;
}

int event_list__add(struct event_list *list, const char *wanted, struct error *err)
{
	AUTO_FREE char *glob = strpbrk(wanted, "*?[") ? xstrdup(wanted) : xasprintf("*%s*", wanted);

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (!strcmp(wanted, kinds[i].word) || !strcmp(wanted, kinds[i].long_word))
			return add_kind(list, &kinds[i], "*", err);
	}
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (add_kind(list, &kinds[i], glob, err))
			return -1;
	}
	return 0;
}

void event_list__exit(struct event_list *list)
{
	vec__for_each(event, list)
		free(event->names);
	vec__exit(list);
}
