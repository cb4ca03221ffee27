// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/event/evsel.h"

#include "util/event/names.h"

void evlist__exit(struct evlist *list)
{
	vec__for_each(evsel, list) {
		free((*evsel)->name);
		vec__exit(&(*evsel)->ids);
		free(*evsel);
	}
	vec__exit(list);
	map__exit(&list->by_id);
}

/* Each part takes 8 bytes. Returns the offset of this one, or 0. */
static u16 place(u64 sample_type, u64 part, u16 *next)
{
	if (!(sample_type & part))
		return 0;
	*next += sizeof(u64);
	return *next - sizeof(u64);
}

static void lay_out_sample(struct sample_layout *layout, u64 type)
{
	u16 next = RECORD_HEADER_SIZE;
	u16 identifier = place(type, PERF_SAMPLE_IDENTIFIER, &next);

	layout->ip = place(type, PERF_SAMPLE_IP, &next);
	layout->tid = place(type, PERF_SAMPLE_TID, &next);
	layout->time = place(type, PERF_SAMPLE_TIME, &next);
	layout->addr = place(type, PERF_SAMPLE_ADDR, &next);
	layout->id = place(type, PERF_SAMPLE_ID, &next);
	place(type, PERF_SAMPLE_STREAM_ID, &next);
	layout->cpu = place(type, PERF_SAMPLE_CPU, &next);
	layout->period = place(type, PERF_SAMPLE_PERIOD, &next);
	layout->fixed_size = next;
	if (identifier)
		layout->id = identifier;
}

static void lay_out_trailer(struct sample_layout *layout, u64 type)
{
	u16 next = sizeof(u64);
	u16 identifier = place(type, PERF_SAMPLE_IDENTIFIER, &next);

	layout->back_cpu = place(type, PERF_SAMPLE_CPU, &next);
	place(type, PERF_SAMPLE_STREAM_ID, &next);
	layout->back_id = place(type, PERF_SAMPLE_ID, &next);
	layout->back_time = place(type, PERF_SAMPLE_TIME, &next);
	layout->back_tid = place(type, PERF_SAMPLE_TID, &next);
	layout->back_size = next - sizeof(u64);
	if (identifier)
		layout->back_id = identifier;
}

struct evsel *evlist__add(struct evlist *list, const struct perf_event_attr *attr,
			  struct error *err)
{
	struct evsel *evsel;

	if (list->nr == MAX_EVSELS) {
		error__format(err, ERROR_PLAIN, "there are more events than the limit of %d",
			      MAX_EVSELS);
		return NULL;
	}
	evsel = xcalloc(1, sizeof(*evsel));
	evsel->attr = *attr;
	evsel->index = (u32)list->nr;
	lay_out_sample(&evsel->layout, attr->sample_type);
	if (attr->sample_id_all)
		lay_out_trailer(&evsel->layout, attr->sample_type);
	vec__push(list, evsel);
	return evsel;
}

void evlist__add_id(struct evlist *list, struct evsel *evsel, u64 id)
{
	if (map__get(&list->by_id, id))
		return;
	vec__push(&evsel->ids, id);
	map__put_pointer(&list->by_id, id, evsel);
}

void evlist__describe(struct evlist *list, const struct tracing *tracing)
{
	AUTO(map__exit) struct map formats = { 0 };

	vec__for_each(format, &tracing->formats)
		map__put_pointer(&formats, format->id, format);
	for (size_t i = 0; i < list->nr; i++) {
		struct evsel *evsel = list->at[i];

		if (evsel->attr.type == PERF_TYPE_TRACEPOINT)
			evsel->format = map__get_pointer(&formats, evsel->attr.config);
		if (!evsel->name && evsel->format)
			evsel->name =
				xasprintf("%s:%s", evsel->format->system, evsel->format->name);
		if (!evsel->name)
			evsel->name = event_name__of_attr(&evsel->attr);
	}
}
