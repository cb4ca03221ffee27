// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/probe/changes.h"

#include "util/probe/names.h"
#include "util/probe/resolve.h"

#include <errno.h>
#include <fnmatch.h>

int probe_request__plan(const struct probe_request *request, const struct probe_events *installed,
			struct probe_events *out, struct error *err)
{
	AUTO(interner__exit) struct interner existing = { 0 }, taken = { 0 };
	AUTO(binaries__exit) struct binaries all = { 0 };

	vec__for_each(event, installed) {
		AUTO_FREE char *name = probe_event__full_name(event);

		interner__text(&existing, name);
	}
	for (size_t i = 0; i < request->definitions.nr; i++) {
		size_t first = out->nr;
		struct probe_events added;

		if (probe__resolve_in(&all, &request->target, request->definitions.at[i], out, err))
			return -1;
		added = (struct probe_events){ out->at + first, out->nr - first };
		vec__for_each(event, &added)
			event->definition = i;
		if (probe_events__name(&added, &taken, &existing, request->force, err))
			return -1;
	}
	return 0;
}

static bool has_sibling(const struct probe_events *events, const struct probe_event *event)
{
	return (event > events->at && event[-1].definition == event->definition) ||
	       (event + 1 < events->at + events->nr && event[1].definition == event->definition);
}

int probe_events__install(struct probe_events *events, struct error *err)
{
	size_t refused = SIZE_MAX; /* the last definition that lost a match */
	struct error ignored;

	for (size_t done = 0; done < events->nr;) {
		struct probe_event *event = &events->at[done];

		errno = 0;
		if (!probe_event__install(event, event->group, event->name, err)) {
			done++;
		} else if (event->optional && errno == EINVAL && has_sibling(events, event)) {
			strlist__addf(&events->notes, "%s; it is skipped", err->text);
			refused = event->definition;
			probe_event__exit(event);
			memmove(event, event + 1, (--events->nr - done) * sizeof(*event));
		} else {
			if (event->optional && errno == EINVAL && refused == event->definition)
				error__prefix(err, "no match is left");
			while (done--)
				(void)probe__remove(events->at[done].kind, events->at[done].group,
						    events->at[done].name, &ignored);
			return -1;
		}
	}
	return 0;
}

bool probe_filter__matches(const char *filter, const char *name, const char *alias)
{
	AUTO(strlist__exit) struct strlist choices = { 0 };

	strlist__split(&choices, filter, "|");
	vec__for_each(choice, &choices) {
		AUTO(strlist__exit) struct strlist globs = { 0 };
		size_t met = 0;

		strlist__split(&globs, *choice, "& ");
		vec__for_each(term, &globs) {
			bool negated = **term == '!';
			const char *glob = *term + negated;

			met += negated !=
			       (!fnmatch(glob, name, 0) || (alias && !fnmatch(glob, alias, 0)));
		}
		if (met && met == globs.nr)
			return true;
	}
	return false;
}

bool probe_event__matches(const struct probe_event *event, const char *filter)
{
	AUTO_FREE char *full = probe_event__full_name(event);

	return probe_filter__matches(filter, event->name, full);
}
