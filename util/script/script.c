// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/script/script.h"

#include "util/base/text.h"
#include "util/script/trace.h"
#include "util/session/resolve.h"

#define COMM_WIDTH 16
#define ADDRESS_WIDTH 16
/* A longer name of one event does not widen the lines of the others. */
#define MAX_EVENT_WIDTH 320

struct script {
	struct session *session;
	const struct script_options *options;
	struct resolver *resolver;
	struct trace_printer *printer;
	FILE *out;
	u32 *fields; /* by evsel */
	size_t event_width;
	struct buffer line;
	struct buffer text; /* not yet made printable */
};

void script_options__exit(struct script_options *options)
{
	map__exit(&options->cpus);
	map__exit(&options->pids);
	map__exit(&options->tids);
	strlist__exit(&options->comms);
}

static void put(struct buffer *line, const char *text)
{
	buffer__put(line, text, strlen(text));
}

static void pad(struct buffer *line, char fill, size_t used, size_t width)
{
	vec__reserve(line, width);
	for (; used < width; used++)
		line->at[line->nr++] = fill;
}

/* printf would take most of the command's time. */
static inline void put_number(struct buffer *line, u64 value, u32 base, char fill, size_t width)
{
	char digits[24], *end = digits + sizeof(digits), *at = end;

	do
		*--at = "0123456789abcdef"[value % base];
	while (value /= base);
	pad(line, fill, end - at, width);
	buffer__put(line, at, end - at);
}

/* Text from the recording, which a NUL follows. */
static void put_untrusted(struct buffer *line, const char *text, size_t size)
{
	AUTO_FREE char *printable = NULL;
	size_t plain = 0;

	while (text[plain] >= ' ' && text[plain] <= '~')
		plain++;
	buffer__put(line, text, plain);
	for (size_t at = plain; at < size;) {
		free(printable);
		printable = text__printable(text + at);
		put(line, printable);
		at += strlen(text + at);
		put(line, at++ < size ? "\\x00" : "");
	}
}

static void put_name(struct buffer *line, const char *name, size_t width)
{
	size_t size = strlen(name);

	pad(line, ' ', size, width);
	put_untrusted(line, name, size);
}

static void put_id(struct buffer *line, u32 id)
{
	if (id == NO_TASK)
		put(line, "   -1");
	else
		put_number(line, id, 10, ' ', 5);
}

static void put_time(struct buffer *line, u64 time, bool nanoseconds)
{
	u64 fraction = time % NSEC_PER_SEC;

	put_number(line, time / NSEC_PER_SEC, 10, ' ', 5);
	put(line, ".");
	put_number(line, nanoseconds ? fraction : fraction / 1000, 10, '0', nanoseconds ? 9 : 6);
	put(line, ": ");
}

static bool shows_chain(const struct script *script, const struct evsel *evsel)
{
	return script->fields[evsel->index] & SHOW_IP && !script->options->hide_chains &&
	       evsel->attr.sample_type & PERF_SAMPLE_CALLCHAIN;
}

/* Who, where and when. */
static void put_origin(struct script *script, const struct sample *sample)
{
	u32 fields = script->fields[sample->evsel->index];
	struct buffer *line = &script->line;

	if (fields & SHOW_COMM) {
		put_name(line, resolver__comm(script->resolver, sample),
			 shows_chain(script, sample->evsel) ? 0 : COMM_WIDTH);
		put(line, " ");
	}
	if (fields & (SHOW_PID | SHOW_TID)) {
		put_id(line, fields & SHOW_PID ? sample->pid : sample->tid);
		if (fields & SHOW_PID && fields & SHOW_TID)
			buffer__printf(line, "/%-5d", (s32)sample->tid);
		put(line, " ");
	}
	if (fields & SHOW_CPU && sample->cpu != NO_CPU) {
		put(line, "[");
		put_number(line, sample->cpu, 10, '0', 3);
		put(line, "] ");
	}
	if (fields & SHOW_TIME)
		put_time(line, sample->time, script->options->nanoseconds);
}

static void put_place(struct buffer *line, u64 address, const struct place *place, u32 fields)
{
	put_number(line, address, 16, ' ', ADDRESS_WIDTH);
	if (fields & SHOW_SYM) {
		put(line, " ");
		put_name(line, place->symbol ? place->symbol : "[unknown]", 0);
		if (place->symbol && fields & SHOW_SYMOFF) {
			put(line, "+0x");
			put_number(line, place->offset, 16, ' ', 0);
		}
	}
	if (fields & SHOW_DSO) {
		put(line, " (");
		put_name(line, place->dso ? place->dso : UNKNOWN_DSO, 0);
		put(line, ")");
	}
}

static void put_address(struct script *script, const struct sample *sample, u8 cpumode, u64 address,
			u32 fields)
{
	struct place place = { 0 };

	if (fields & (SHOW_SYM | SHOW_DSO))
		place = resolver__place(script->resolver, sample, cpumode, address);
	put_place(&script->line, address, &place, fields);
}

/* Only the address of a page fault is known to lie in the process, and so can be named. */
static void put_data_address(struct script *script, const struct sample *sample, u32 fields)
{
	const struct perf_event_attr *attr = &sample->evsel->attr;
	bool is_fault = attr->type == PERF_TYPE_SOFTWARE &&
			(attr->config == PERF_COUNT_SW_PAGE_FAULTS ||
			 attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
			 attr->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);

	put_address(script, sample, PERF_RECORD_MISC_USER,
		    load_u64(sample->record + sample->evsel->layout.addr, sample->swap),
		    is_fault ? fields : 0);
}

static void put_chain(struct script *script, const struct sample *sample, u32 fields)
{
	struct call_chain chain = resolver__chain(script->resolver, sample);

	put(&script->line, "\n");
	for (size_t i = 0; i < MIN(chain.depth, script->options->max_stack); i++) {
		put(&script->line, "\t");
		put_place(&script->line, chain.at[i].dso_address, &chain.at[i], fields);
		put(&script->line, "\n");
	}
}

static bool passes(const struct map *set, u32 value)
{
	return !set->nr || map__get(set, value);
}

static bool is_wanted(struct script *script, const struct sample *sample)
{
	const struct script_options *options = script->options;

	return passes(&options->cpus, sample->cpu) && passes(&options->pids, sample->pid) &&
	       passes(&options->tids, sample->tid) &&
	       (!options->comms.nr ||
		strlist__has(&options->comms, resolver__comm(script->resolver, sample)));
}

static void put_text(struct script *script)
{
	put_untrusted(&script->line, buffer__string(&script->text), script->text.nr);
}

static int end_line(struct script *script, struct error *err)
{
	size_t size;

	put(&script->line, "\n");
	size = script->line.nr;
	script->line.nr = 0;
	return fwrite_unlocked(script->line.at, 1, size, script->out) == size
		       ? 0
		       : error__sys(err, "cannot write the events");
}

static int show_sample(void *ctx, const struct sample *sample, struct error *err)
{
	struct script *script = ctx;
	const struct evsel *evsel = sample->evsel;
	u32 fields = script->fields[evsel->index];

	if (!fields || !is_wanted(script, sample))
		return 0;
	put_origin(script, sample);
	if (fields & SHOW_PERIOD) {
		put_number(&script->line, sample->period, 10, ' ', 10);
		put(&script->line, " ");
	}
	if (fields & SHOW_EVENT) {
		put_name(&script->line, evsel->name, script->event_width);
		put(&script->line, ": ");
	}
	if (fields & SHOW_TRACE) {
		script->text.nr = 0;
		trace_printer__spell(script->printer, evsel->format, sample->raw, sample->raw_size,
				     &script->text);
		put_text(script);
	}
	if (fields & SHOW_ADDR)
		put_data_address(script, sample, fields);
	if (shows_chain(script, evsel)) {
		put_chain(script, sample, fields);
	} else if (fields & SHOW_IP) {
		put(&script->line, " ");
		put_address(script, sample, sample->cpumode, sample->ip, fields);
	}
	return end_line(script, err);
}

static int show_record(void *ctx, struct record record, const struct sample *trailer,
		       struct error *err)
{
	struct script *script = ctx;
	const struct time_range *range = &script->session->options->time;

	script->text.nr = 0;
	if (!sideband__spell(record, script->options->sideband, &script->text) ||
	    trailer->time < range->start || trailer->time > range->end ||
	    !is_wanted(script, trailer))
		return 0;
	if (trailer->evsel)
		put_origin(script, trailer);
	put_text(script);
	return end_line(script, err);
}

static const char *name_address(void *ctx, u64 *address)
{
	struct session *session = ctx;
	const struct frame *frame =
		stacks__frame(&session->stacks, session__frame(session, *address));

	*address -= frame->offset;
	return frame->function;
}

static void script__init(struct script *script)
{
	const struct script_options *options = script->options;
	struct session *session = script->session;
	const struct source *source = session->source;

	script->resolver = resolver__new(session);
	script->printer =
		trace_printer__new(&source->env.tracing, source->swap, name_address, session);
	script->fields = xcalloc(source->evlist.nr, sizeof(*script->fields));
	for (size_t i = 0; i < source->evlist.nr; i++) {
		const struct evsel *evsel = source->evlist.at[i];

		script->fields[i] =
			field_choice__for(&options->fields, evsel, !options->hide_chains);
		script->event_width =
			MAX(script->event_width, strnlen(evsel->name, MAX_EVENT_WIDTH));
	}
	session->observer = (struct observer){ script, show_sample, show_record };
}

static void script__exit(struct script *script)
{
	script->session->observer = (struct observer){ 0 };
	buffer__exit(&script->line);
	buffer__exit(&script->text);
	free(script->fields);
	trace_printer__delete(script->printer);
	resolver__delete(script->resolver);
}

int script__run(struct session *session, const struct script_options *options, FILE *out,
		struct error *err)
{
	AUTO(script__exit) struct script script = { session, options, .out = out };
	struct error no_formats;

	script__init(&script);
	if (session__need_formats(session, &no_formats))
		strlist__add(&session->warnings, no_formats.text);
	if (field_choice__check(&options->fields, &session->source->evlist, err))
		return error__prefix(err, "'%s'", session->source->name);
	if (session__run(session, err))
		return -1;
	resolver__explain(script.resolver, &session->warnings);
	return 0;
}
