// SPDX-License-Identifier: GPL-2.0-or-later
/* Encoding what a perf.data says about its events and its machine. */
#pragma once

#include "util/base/buffer.h"
#include "util/base/strlist.h"
#include "util/event/record.h"

/* It holds every field that we set, and perf refuses an attr larger than its own. */
#define WRITTEN_ATTR_SIZE PERF_ATTR_SIZE_VER3

struct written_event {
	const char *name;   /* of a tracepoint: "system:event" */
	const char *format; /* a tracepoint's format text, or NULL */
	const struct perf_event_attr *attr;
	const u64 *ids;
	size_t nr_ids;
};

/* The texts of tracefs that go with any tracepoint's format. */
struct tracing_texts {
	struct buffer header_page;
	struct buffer header_event;
	struct buffer printk_formats;
	u32 page_size;
};

/* A feature with an empty body is absent. A zeroed set is empty. */
struct feature_set {
	struct buffer body[FEATURE_BITS];
};

void tracing_texts__exit(struct tracing_texts *texts);
void feature_set__exit(struct feature_set *set);

/* These append to the feature's body. */
void feature_set__string(struct feature_set *set, enum feature bit, const char *text);
void feature_set__strings(struct feature_set *set, enum feature bit, const struct strlist *texts);
void feature_set__numa_node(struct feature_set *set, u32 node, u64 total_kb, u64 free_kb,
			    const char *cpus);
/* `cpumode` is PERF_RECORD_MISC_KERNEL or _USER. An id of size 0 is left out. */
void feature_set__build_id(struct feature_set *set, u16 cpumode, const u8 *id, u8 size,
			   const char *name);
void feature_set__clock(struct feature_set *set, u32 clockid, u64 resolution, u64 wall, u64 now);
void feature_set__events(struct feature_set *set, const struct written_event *events, size_t nr);
void feature_set__tracing_data(struct feature_set *set, const struct tracing_texts *texts,
			       const struct written_event *events, size_t nr);

/* Appends the table and the bodies, for a file in which `out` will start at `offset`. */
void feature_set__encode(const struct feature_set *set, u64 offset, struct buffer *out);
