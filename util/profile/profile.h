// SPDX-License-Identifier: GPL-2.0-or-later
/* The samples of a session, summed by task and call chain. */
#pragma once

#include "util/report/histogram.h"
#include "util/session/resolve.h"

#define MAX_PROFILE_ROWS 1000000      /* distinct functions and addresses too */
#define MAX_PROFILE_BYTES (256 * MIB) /* of distinct call chains */
#define MAX_GRAPH_NODES 4000000

enum profile_key {
	PROFILE_COMM,
	PROFILE_DSO,
	PROFILE_SYMBOL,
	PROFILE_PID,
	PROFILE_CPU,
	NR_PROFILE_KEYS
};

struct profile_options {
	enum profile_key keys[NR_PROFILE_KEYS];
	size_t nr_keys;
	struct strlist only[NR_PROFILE_KEYS]; /* of comms, dsos and symbols; empty: any */
	bool children;			      /* a sample counts for its callers too */
	bool graphs;
	bool callers_first;
	double row_limit; /* in percent */
	double graph_limit;
};

/* Takes "comm,dso,sym". */
int profile_options__set_keys(struct profile_options *options, const char *list, struct error *err);
bool profile_options__has_key(const struct profile_options *options, enum profile_key key);
void profile_options__exit(struct profile_options *options);
const char *profile_key__name(enum profile_key key);

/* A function, or an address that has none. It has no padding, so that it can be interned. */
struct spot {
	u64 address; /* within the dso */
	u64 cpumode;
	const char *symbol;
	const char *dso;
	const char *dso_short;
	const void *unused; /* makes up the size with 32-bit pointers */
};

/* What the keys ask of a sample's task; the rest is 0. */
struct origin {
	u32 comm; /* in the profile's `comms` */
	u32 tid;
	u32 cpu;
};

/* What equal samples have in common. */
struct trace {
	struct origin origin;
	u32 spot;
	u32 chain[]; /* spots, in the order of the graphs */
};

union trace_room {
	struct trace trace;
	u8 room[sizeof(struct trace) + MAX_CHAIN_DEPTH * sizeof(u32)];
};

/* Both are multiplied by the profile's `unit`. */
struct weight {
	u64 samples;
	u64 period;
};

struct event_profile {
	struct weight total; /* with the samples that were filtered out */
	struct weight filtered;
	struct interner traces;
	VEC(struct weight) weights; /* by trace */
};

struct profile {
	struct session *session;
	struct resolver *resolver;
	const struct profile_options *options;
	struct interner spots;
	struct interner comms;
	struct event_profile *events; /* by evsel */
	u64 bytes;
	u64 unit; /* 1; more, set before the run, lets decay leave parts of a sample */
};

/* Becomes the session's observer. The session and the options must outlive it. */
struct profile *profile__new(struct session *session, const struct profile_options *options);
void profile__delete(struct profile *profile);
DEFINE_AUTO(struct profile, profile__delete)

void event_profile__exit(struct event_profile *event);
/* Adds to a trace of `size` bytes, and to the total. */
void profile__charge(struct profile *profile, struct event_profile *event,
		     const struct trace *trace, size_t size, struct weight weight);
/* Leaves so many eighths of every weight, and frees what has faded. Histograms stay valid. */
void profile__decay(struct profile *profile, unsigned int eighths);

/* Fills empty histograms, one for each event with samples so far. They must not outlive it. */
int profile__histograms(const struct profile *profile, struct histograms *out, struct error *err);

static inline const struct spot *profile__spot(const struct profile *profile, u32 id)
{
	return interner__data(&profile->spots, id);
}

static inline u32 event_profile__depth(const struct event_profile *event, u32 trace)
{
	return (u32)((interner__size(&event->traces, trace) - sizeof(struct trace)) / sizeof(u32));
}
