// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/profile/profile.h"

/* What a distinct trace takes beyond its own bytes, until its rows are made. */
#define TRACE_OVERHEAD 64

static u32 add_spot(struct profile *profile, const struct place *place)
{
	struct spot spot = { place->dso_address - (place->symbol ? place->offset : 0),
			     place->cpumode, place->symbol, place->dso, place->dso_short };

	return interner__add(&profile->spots, &spot, sizeof(spot));
}

static struct origin origin_of(struct profile *profile, const struct sample *sample,
			       const char *comm)
{
	bool by_task = profile_options__has_key(profile->options, PROFILE_PID);
	struct origin origin = { .tid = by_task ? sample->tid : 0 };

	if (by_task || profile_options__has_key(profile->options, PROFILE_COMM))
		origin.comm = interner__add(&profile->comms, comm, strlen(comm));
	if (profile_options__has_key(profile->options, PROFILE_CPU))
		origin.cpu = sample->cpu;
	return origin;
}

/* Returns the trace's size. */
static size_t fill_trace(struct profile *profile, const struct sample *sample, struct trace *trace)
{
	const struct profile_options *options = profile->options;
	struct place ip = resolver__place(profile->resolver, sample, sample->cpumode, sample->ip);
	struct call_chain chain = { 0 };

	trace->spot = add_spot(profile, &ip);
	if (options->children || options->graphs)
		chain = resolver__chain(profile->resolver, sample);
	for (size_t i = 0; i < chain.depth; i++)
		trace->chain[options->callers_first ? chain.depth - 1 - i : i] =
			add_spot(profile, &chain.at[i]);
	return sizeof(*trace) + chain.depth * sizeof(u32);
}

static void weight__add(struct weight *sum, struct weight more)
{
	sum->samples += more.samples;
	sum->period += more.period;
}

void profile__charge(struct profile *profile, struct event_profile *event,
		     const struct trace *trace, size_t size, struct weight weight)
{
	u32 id = interner__add(&event->traces, trace, size);

	if (id > event->weights.nr) {
		vec__push(&event->weights, (struct weight){ 0 });
		profile->bytes += size + TRACE_OVERHEAD;
	}
	weight__add(&event->weights.at[id - 1], weight);
	weight__add(&event->total, weight);
}

static int take_sample(void *ctx, const struct sample *sample, struct error *err)
{
	struct profile *profile = ctx;
	struct event_profile *event = &profile->events[sample->evsel->index];
	const struct strlist *comms = &profile->options->only[PROFILE_COMM];
	const char *comm = resolver__comm(profile->resolver, sample);
	struct weight weight = { profile->unit, sample->period * profile->unit };
	union trace_room key;

	if (comms->nr && !strlist__has(comms, comm)) {
		weight__add(&event->filtered, weight);
		weight__add(&event->total, weight);
		return 0;
	}
	key.trace.origin = origin_of(profile, sample, comm);
	profile__charge(profile, event, &key.trace, fill_trace(profile, sample, &key.trace),
			weight);
	if (profile->spots.items.nr > MAX_PROFILE_ROWS || profile->bytes > MAX_PROFILE_BYTES)
		return error__set(
			err,
			"'%s' has too many distinct addresses or call chains; take a part "
			"with --time, or leave chains out with --no-children -g none",
			profile->session->source->name);
	return 0;
}

struct profile *profile__new(struct session *session, const struct profile_options *options)
{
	struct profile *profile = xcalloc(1, sizeof(*profile));

	*profile = (struct profile){ session, resolver__new(session), options, .unit = 1 };
	profile->events = xcalloc(session->source->evlist.nr, sizeof(*profile->events));
	session->observer = (struct observer){ .ctx = profile, .sample = take_sample };
	return profile;
}

void event_profile__exit(struct event_profile *event)
{
	interner__exit(&event->traces);
	vec__exit(&event->weights);
}

void profile__delete(struct profile *profile)
{
	for (size_t i = 0; i < profile->session->source->evlist.nr; i++)
		event_profile__exit(&profile->events[i]);
	interner__exit(&profile->spots);
	interner__exit(&profile->comms);
	resolver__delete(profile->resolver);
	free(profile->events);
	free(profile);
}
