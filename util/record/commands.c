// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/record/commands.h"

#include "util/base/clock.h"
#include "util/event/note.h"

/* So that a writer that never pauses does not keep the rings waiting. */
#define COMMANDS_AT_ONCE 16
#define MARKS_PER_DOUBLING 32
#define LONGEST_MARK_GAP (10 * NSEC_PER_SEC)

void recorder__mark_time(struct recorder *rec)
{
	u64 now = clock__nsec(LIVE_CLOCK);
	bool on = false;

	for (size_t i = 0; i + 1 < rec->capture.events.nr; i++)
		on |= rec->capture.events.at[i].on;
	if (rec->plan->kmem && on)
		note__write(&rec->records, NOTE_RUNNING, now, "", 0);
	rec->next_mark = now + MIN((now - rec->started) / MARKS_PER_DOUBLING, LONGEST_MARK_GAP);
}

void recorder__switch_events(struct recorder *rec, const char *name, bool on)
{
	static const char gap[] =
		CAVEAT_GAP ": events were switched off for a time, so frees are missing";
	size_t nr = rec->capture.events.nr - 1, found = 0; /* the last is the tracker */

	recorder__mark_time(rec);
	for (size_t i = 0; i < nr; i++) {
		struct live_event *event = &rec->capture.events.at[on ? nr - 1 - i : i];

		if (*name && strcmp(name, event->name) != 0)
			continue;
		live_event__switch(event, on);
		found++;
	}
	if (!found)
		strlist__addf(&rec->warnings, "no event '%s' is being recorded", name);
	else if (*name)
		strlist__addf(&rec->news, "Event %s %s", name, on ? "enabled" : "disabled");
	else
		strlist__addf(&rec->news, "Events %s", on ? "enabled" : "disabled");
	/* An end that is cut off leaves no gap. */
	if (found && rec->plan->kmem && (on ? rec->paused : *name) && !rec->has_gap) {
		note__write(&rec->records, NOTE_CAVEAT, clock__nsec(LIVE_CLOCK), gap, strlen(gap));
		rec->has_gap = true;
	}
	rec->paused = !on && !rec->waiting;
	rec->waiting &= !on;
	recorder__mark_time(rec);
}

bool recorder__obey(struct recorder *rec)
{
	struct control_command command = { CONTROL_PING };

	for (int i = 0; i < COMMANDS_AT_ONCE && command.verb != CONTROL_STOP &&
			control__next(&rec->control, &command);
	     i++) {
		if (command.verb == CONTROL_ENABLE || command.verb == CONTROL_DISABLE)
			recorder__switch_events(rec, command.argument,
						command.verb == CONTROL_ENABLE);
		for (size_t at = 0;
		     command.verb == CONTROL_EVLIST && at + 1 < rec->capture.events.nr; at++)
			strlist__add(&rec->news, rec->capture.events.at[at].name);
		rec->signals.switch_asked |= command.verb == CONTROL_SNAPSHOT;
		if (command.verb == CONTROL_UNKNOWN)
			strlist__addf(&rec->warnings,
				      "--control: '%s' is not enable, disable, evlist, snapshot, "
				      "stop or ping",
				      command.argument);
		else
			control__acknowledge(&rec->control);
	}
	if (rec->control.is_open && rec->control.ended) {
		capture__unwatch(&rec->capture, rec->control.fd);
		control__exit(&rec->control);
	}
	return command.verb != CONTROL_STOP;
}
