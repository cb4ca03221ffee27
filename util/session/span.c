// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/session/span.h"

struct ring_span {
	u64 first;
	u64 bytes;
};

struct spans {
	VEC(struct ring_span) by_cpu;
};

bool session__was_overwritten(const struct session *session)
{
	vec__for_each(evsel, &session->source->evlist)
		if ((*evsel)->attr.write_backward)
			return true;
	return false;
}

static int on_sample(void *ctx, const struct sample *sample, struct error *err UNUSED)
{
	struct spans *spans = ctx;
	struct ring_span *span;

	if (sample->cpu >= MAX_CPUS)
		return 0;
	vec__extend(&spans->by_cpu, sample->cpu + 1);
	span = &spans->by_cpu.at[sample->cpu];
	span->first = span->first ?: sample->time;
	span->bytes += record__at(sample->record, sample->swap).size;
	return 0;
}

/* The rings are of one size, so one that is far from the fullest never wrapped: it was idle. */
int session__find_common_start(struct session *session, u64 *start, struct error *err)
{
	struct spans spans = { 0 };
	u64 fullest = 0;
	int failed;

	session->observer = (struct observer){ &spans, on_sample };
	failed = session__run(session, err);
	vec__for_each(span, &spans.by_cpu)
		fullest = MAX(fullest, span->bytes);
	*start = 0;
	vec__for_each(span, &spans.by_cpu)
		if (span->bytes > fullest / 4)
			*start = MAX(*start, span->first);
	vec__exit(&spans.by_cpu);
	return failed;
}
