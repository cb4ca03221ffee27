// SPDX-License-Identifier: GPL-2.0-or-later
/* A profile is decayed by copying what survives, so that the rest gives its memory back. */
#include "util/profile/profile.h"

/* A trace is forgotten once it counts for less than this part of one sample. */
#define FAINTEST 32

static struct weight decayed(struct weight weight, unsigned int eighths)
{
	return (struct weight){ weight.samples / 8 * eighths + weight.samples % 8 * eighths / 8,
				weight.period / 8 * eighths + weight.period % 8 * eighths / 8 };
}

static u32 carry(struct interner *to, const struct interner *from, u32 id)
{
	return id ? interner__add(to, interner__data(from, id), interner__size(from, id)) : 0;
}

static void carry_event(struct profile *profile, const struct profile *before,
			struct event_profile *event, unsigned int eighths)
{
	AUTO(event_profile__exit) struct event_profile old = *event;

	*event = (struct event_profile){ 0 };
	event->total = event->filtered = decayed(old.filtered, eighths);
	for (u32 id = 1; id <= old.weights.nr; id++) {
		struct weight weight = decayed(old.weights.at[id - 1], eighths);
		size_t size = interner__size(&old.traces, id);
		union trace_room key;

		if (weight.samples * FAINTEST < profile->unit)
			continue;
		memcpy(&key, interner__data(&old.traces, id), size);
		key.trace.origin.comm =
			carry(&profile->comms, &before->comms, key.trace.origin.comm);
		key.trace.spot = carry(&profile->spots, &before->spots, key.trace.spot);
		for (u32 i = 0; i < event_profile__depth(&old, id); i++)
			key.trace.chain[i] =
				carry(&profile->spots, &before->spots, key.trace.chain[i]);
		profile__charge(profile, event, &key.trace, size, weight);
	}
}

void profile__decay(struct profile *profile, unsigned int eighths)
{
	struct profile before = *profile;

	profile->spots = profile->comms = (struct interner){ 0 };
	profile->bytes = 0;
	for (size_t i = 0; i < profile->session->source->evlist.nr; i++)
		carry_event(profile, &before, &profile->events[i], eighths);
	interner__exit(&before.spots);
	interner__exit(&before.comms);
}
