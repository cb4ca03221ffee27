// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/event/sample.h"

/* PERF_FORMAT_LOST, which headers before Linux 6.0 lack. */
#define READ_FORMAT_LOST BIT(4)

void sample__parse_unusual(struct sample *sample)
{
	const struct sample_layout *layout = &sample->evsel->layout;
	const u8 *at = sample->record;
	bool swap = sample->swap;

	sample->time = layout->time ? load_u64(at + layout->time, swap) : 0;
	sample->ip = layout->ip ? load_u64(at + layout->ip, swap) : 0;
	sample->pid = layout->tid ? load_u32(at + layout->tid, swap) : NO_TASK;
	sample->tid = layout->tid ? load_u32(at + layout->tid + 4, swap) : NO_TASK;
	sample->cpu = layout->cpu ? load_u32(at + layout->cpu, swap) : NO_CPU;
	sample->period = layout->period ? load_u64(at + layout->period, swap)
					: sample->evsel->attr.sample_period;
}

void sample__skip_read_values(struct cursor *c, u64 read_format)
{
	u64 times = read_format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING);
	u64 extras = read_format & (PERF_FORMAT_ID | READ_FORMAT_LOST);
	u64 counters = read_format & PERF_FORMAT_GROUP ? cursor__u64(c) : 1;

	cursor__array(c, (u64)__builtin_popcountll(times), sizeof(u64));
	cursor__array(c, counters, (size_t)(1 + __builtin_popcountll(extras)) * sizeof(u64));
}

void sample__parse_trailer(struct sample *sample, const struct evsel *evsel, struct record *record)
{
	const u8 *end = record->body.end;
	bool swap = record->body.swap;
	const struct sample_layout *layout;

	*sample = (struct sample){
		.evsel = evsel,
		.pid = NO_TASK,
		.tid = NO_TASK,
		.cpu = NO_CPU,
		.cpumode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK,
		.swap = swap,
	};
	if (!evsel || cursor__left(&record->body) < evsel->layout.back_size)
		return;
	layout = &evsel->layout;
	if (layout->back_time)
		sample->time = load_u64(end - layout->back_time, swap);
	if (layout->back_cpu)
		sample->cpu = load_u32(end - layout->back_cpu, swap);
	if (layout->back_tid) {
		sample->pid = load_u32(end - layout->back_tid, swap);
		sample->tid = load_u32(end - layout->back_tid + 4, swap);
	}
	record->body.end -= layout->back_size;
}
