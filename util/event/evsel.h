// SPDX-License-Identifier: GPL-2.0-or-later
/* A recorded event, and the list of them that tells which event a record belongs to. */
#pragma once

#include "util/event/env.h"

#define MAX_EVSELS 16384

/* Offsets within a record, header included; 0 for a part that is not there. */
struct sample_layout {
	u16 ip, tid, time, addr, id, cpu, period;
	u16 fixed_size; /* where the parts of varying size begin */
	/* The trailer of other kernel records. These count back from the record's end. */
	u16 back_tid, back_time, back_id, back_cpu, back_size;
};

struct evsel {
	struct perf_event_attr attr; /* in this machine's byte order */
	struct sample_layout layout;
	u32 index;
	char *name;		     /* set by evlist__describe() at the latest */
	const struct format *format; /* NULL unless it is a tracepoint whose format is known */
	VEC(u64) ids;
};

struct evlist {
	struct evsel **at;
	size_t nr;
	size_t room;
	struct map by_id;
};

void evlist__exit(struct evlist *list);
struct evsel *evlist__add(struct evlist *list, const struct perf_event_attr *attr,
			  struct error *err);
void evlist__add_id(struct evlist *list, struct evsel *evsel, u64 id);
/* Gives each tracepoint its format, and each event that still lacks one a name. */
void evlist__describe(struct evlist *list, const struct tracing *tracing);

/* Id 0 is the first event, as in the records that a recorder makes up. NULL if unknown. */
static inline struct evsel *evlist__by_id(const struct evlist *list, u64 id)
{
	if (list->nr == 1 || (!id && list->nr))
		return list->at[0];
	return map__get_pointer(&list->by_id, id);
}
