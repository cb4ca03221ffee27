// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/live/kmem-events.h"

#include "util/live/tracefs.h"

static const struct kmem_event {
	const char *name;
	bool page;
	bool allocates;
	const char *filter;
} kmem_events[] = {
	{ "kmem:kmalloc", .allocates = true },
	{ "kmem:kmalloc_node", .allocates = true },
	{ "kmem:kmem_cache_alloc", .allocates = true },
	{ "kmem:kmem_cache_alloc_node", .allocates = true },
	/* NULL and the zero-size pointer, which free nothing, are close to half of all kfrees. */
	{ "kmem:kfree", .filter = "ptr > 16" },
	{ "kmem:kmem_cache_free" },
	{ "kmem:mm_page_alloc", .page = true, .allocates = true },
	{ "kmem:mm_page_free", .page = true },
};

static const struct kmem_event *const kmem_events_end = kmem_events + ARRAY_SIZE(kmem_events);

static struct event_spec *find_or_add(struct event_specs *specs, const char *name,
				      struct error *err)
{
	vec__for_each(spec, specs) {
		if (!strcmp(spec->name, name))
			return spec;
	}
	return event_specs__add_tracepoint(specs, name, err) ? NULL : &specs->at[specs->nr - 1];
}

static void adjust(struct event_spec *spec, const struct kmem_event *event,
		   const struct kmem_choice *choice)
{
	const char *filter = event->allocates ? choice->filter : event->filter;

	/* An object may be freed by any task, or by an interrupt in any task's name. */
	spec->every_task = !event->allocates;
	spec->stacks =
		event->allocates && (event->page || choice->stacks) ? STACKS_KERNEL : STACKS_NONE;
	if (filter)
		filter__narrow(&spec->filter, filter);
}

int kmem_events__add(struct event_specs *specs, const struct kmem_choice *choice, struct error *err)
{
	AUTO(strlist__exit) struct strlist present = { 0 };

	if (tracepoints__match("kmem", "*", &present, err))
		return -1;
	if (!present.nr)
		return error__set(
			err,
			"this kernel has no kmem tracepoints; they come with CONFIG_EVENT_TRACING");
	for (const struct kmem_event *event = kmem_events; event < kmem_events_end; event++) {
		struct event_spec *spec;

		if (!(event->page ? choice->page : choice->slab) ||
		    !strlist__has(&present, event->name))
			continue;
		spec = find_or_add(specs, event->name, err);
		if (!spec)
			return -1;
		adjust(spec, event, choice);
	}
	return 0;
}

bool kmem_events__is_allocation(const char *name)
{
	for (const struct kmem_event *event = kmem_events; event < kmem_events_end; event++) {
		if (!strcmp(name, event->name))
			return event->allocates;
	}
	return false;
}
