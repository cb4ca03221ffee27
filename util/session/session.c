// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/session/session.h"

#include "util/session/binding.h"
#include "util/session/feed.h"
#include "util/session/order.h"

/* Rounds promise too much now and then, so each is believed only this much later. */
#define ORDER_LAG (4 * MIB)
/* What may wait to be ordered, beyond three times the bytes taken from the file. */
#define ORDER_MEMORY (256 * MIB)

#define MAX_CAVEATS 100

struct session *session__new(struct source *source, const struct session_options *options,
			     struct error *err)
{
	AUTO(session__delete_p) struct session *session = xcalloc(1, sizeof(*session));

	session->source = source;
	session->options = options;
	session->bindings = xcalloc(source->evlist.nr, sizeof(*session->bindings));
	session->chain_seed = hash__seed();
	return kernel__init(&session->kernel, &source->env, &options->symbols, err)
		       ? NULL
		       : steal(session);
}

void session__delete(struct session *session)
{
	map__exit(&session->frame_of_address);
	map__exit(&session->stack_of_chain);
	note_reader__exit(&session->notes);
	strlist__exit(&session->warnings);
	strlist__exit(&session->caveats);
	coverage__exit(&session->coverage);
	stacks__exit(&session->stacks);
	cgroups__exit(&session->cgroups);
	tasks__exit(&session->tasks);
	kernel__exit(&session->kernel);
	source__delete(session->source);
	free(session->bindings);
	free(session);
}

static int note_damage(struct session *session, const struct ordered *item)
{
	if (!session->coverage.damaged++)
		session->coverage.first_damaged =
			item->from->chunk->file_offset + item->entry->offset;
	return 0;
}

static inline int deliver_sample(struct session *session, const struct ordered *item, bool swap,
				 struct error *err)
{
	const struct chunk_entry *entry = item->entry;
	const struct time_range *range = &session->options->time;
	const struct binding *binding;
	struct sample sample;

	if (unlikely(entry->time < range->start || entry->time > range->end))
		return 0;
	session->coverage.samples++;
	if (unlikely(entry->evsel == NO_EVSEL ||
		     !sample__parse(&sample, session->source->evlist.at[entry->evsel], item->record,
				    swap)))
		return note_damage(session, item);
	if (unlikely(!session->first_time))
		session->first_time = entry->time;
	if (unlikely(entry->time < session->last_time))
		session->coverage.late += entry->time != 0;
	else
		session->last_time = entry->time;
	if (session->observer.time)
		session->observer.time(session->observer.ctx, entry->time);
	binding = &session->bindings[entry->evsel];
	if (binding->fn && unlikely(sample.raw_size < binding->payload_size ||
				    !binding->fn(binding->ctx, &sample, binding->fields)))
		note_damage(session, item);
	return session->observer.sample
		       ? session->observer.sample(session->observer.ctx, &sample, err)
		       : 0;
}

static void forget_addresses(struct session *session)
{
	map__exit(&session->frame_of_address);
	map__exit(&session->stack_of_chain);
	session->layout++;
}

static bool apply_note(struct session *session, struct record record)
{
	const struct note *note = &session->notes.note;
	struct error ignored;
	u64 time;
	u32 kind;
	int whole;

	if (!note__peek(record, &kind, &time) || kind == NOTE_FEATURE)
		return true;
	whole = note_reader__add(&session->notes, record, &ignored);
	if (whole <= 0)
		return !whole;
	if (kind == NOTE_KALLSYMS || kind == NOTE_MODULE_LOAD || kind == NOTE_MODULE_UNLOAD ||
	    kind == NOTE_MODULE_STARTED) {
		forget_addresses(session);
		if (kernel__note(&session->kernel, note, &ignored))
			return false;
	}
	session->replay_due = kind == NOTE_CHECKPOINT && session->replays;
	if (kind == NOTE_CAVEAT && session->caveats.nr < MAX_CAVEATS)
		strlist__addf(&session->caveats, "%.500s", (const char *)note->payload.at);
	if (kind == NOTE_SKIPPED && note->payload.nr >= sizeof(u64))
		session->coverage.skipped += (u32)load_u64(note->payload.at, session->source->swap);
	if (session->observer.note)
		session->observer.note(session->observer.ctx, note);
	if (kind == NOTE_KALLSYMS)
		note_reader__exit(&session->notes);
	return true;
}

static bool apply_mapping(struct session *session, struct record record)
{
	struct mapping mapping;

	if (!mapping__parse(&mapping, record))
		return false;
	if ((record.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL) {
		kernel__map(&session->kernel, &mapping);
		forget_addresses(session);
	}
	return true;
}

/* False if the record is damaged. */
static bool apply(struct session *session, struct record record)
{
	switch (record.type) {
	case PERF_RECORD_COMM:
		return tasks__comm(&session->tasks, record);
	case PERF_RECORD_FORK:
		return tasks__fork(&session->tasks, record);
	case PERF_RECORD_EXIT:
		return tasks__end(&session->tasks, record);
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return apply_mapping(session, record);
	case PERF_RECORD_CGROUP:
		return cgroups__add(&session->cgroups, record);
	case RECORD_EVENT_TYPE:
		return apply_note(session, record);
	default:
		return coverage__note(&session->coverage, &session->source->evlist, record);
	}
}

/* Each sample's task has, for that moment, the name that it had then. */
static __attribute__((noinline)) int replay(struct session *session, const struct ordered *item,
					    struct error *err)
{
	struct note *note = &session->notes.note;
	bool swap = session->source->swap;
	struct cursor c;

	vec__reserve(&note->payload, CHUNK_SLACK);
	c = cursor__over(note->payload.at, note->payload.nr, swap);
	session->replay_due = false;
	while (cursor__left(&c) >= NOTE_NAME_SIZE + RECORD_HEADER_SIZE) {
		AUTO_FREE char *name =
			xstrndup((const char *)cursor__take(&c, NOTE_NAME_SIZE), NOTE_NAME_SIZE);
		u16 size = record__at(c.at, swap).size;
		const u8 *at = cursor__take(&c, size);
		struct chunk_entry entry;
		struct sample sample;
		struct task *task;
		const char *now;

		if (!at || size < RECORD_HEADER_SIZE)
			return note_damage(session, item);
		entry = source__classify(session->source, at);
		entry.offset = item->entry->offset;
		if (!entry.is_sample || entry.evsel == NO_EVSEL ||
		    !sample__parse(&sample, session->source->evlist.at[entry.evsel], at, swap))
			return note_damage(session, item);
		task = tasks__get(&session->tasks, sample.pid, sample.tid);
		now = task->comm;
		task->comm = *name ? interner__text(&session->tasks.names, name) : now;
		if (deliver_sample(session, &(struct ordered){ &entry, at, item->from }, swap, err))
			return -1;
		task->comm = now;
	}
	return 0;
}

static int deliver_other(struct session *session, const struct ordered *item, struct error *err)
{
	const struct source *source = session->source;
	struct record record = record__at(item->record, source->swap);
	u16 evsel = item->entry->evsel;
	struct sample trailer;

	sample__parse_trailer(&trailer, evsel == NO_EVSEL ? NULL : source->evlist.at[evsel],
			      &record);
	trailer.time = item->entry->time;
	if (!apply(session, record))
		note_damage(session, item);
	if (session->replay_due && replay(session, item, err))
		return -1;
	if (session->follow)
		session->follow(session->follow_ctx, record);
	return session->observer.record
		       ? session->observer.record(session->observer.ctx, record, &trailer, err)
		       : 0;
}

static inline void look_ahead(const struct session *session, const struct ordered *item, bool swap)
{
	const struct binding *binding;
	const u8 *record;

	if (!item->ahead || !item->ahead->is_sample || item->ahead->evsel == NO_EVSEL)
		return;
	binding = &session->bindings[item->ahead->evsel];
	record = item->record - item->entry->offset + item->ahead->offset;
	if (binding->payload_at &&
	    binding->payload_at + binding->payload_size <= record__at(record, swap).size)
		binding->expect(
			binding->ctx,
			field_reader__get(binding->fields, record + binding->payload_at, swap));
}

/* Inlined once for each byte order, so that no load tests for it. */
static ALWAYS_INLINE int drain_as(struct session *session, struct order *order, bool swap,
				  struct error *err)
{
	struct ordered item;

	while (order__next(order, &item)) {
		look_ahead(session, &item, swap);
		if (likely(item.entry->is_sample) ? deliver_sample(session, &item, swap, err)
						  : deliver_other(session, &item, err))
			return -1;
	}
	return 0;
}

static __attribute__((flatten)) int drain(struct session *session, struct order *order,
					  struct error *err)
{
	return session->source->swap ? drain_as(session, order, true, err)
				     : drain_as(session, order, false, err);
}

static void recycle(void *feed, struct chunk *chunk)
{
	feed__recycle(feed, chunk);
}

static void show_progress(const struct session *session, u64 done)
{
	const struct session_options *options = session->options;

	if (options->progress)
		options->progress(options->progress_ctx, done, session->source->size);
}

static int pump(struct session *session, struct error *err)
{
	AUTO(feed__delete_p) struct feed *feed = feed__new(session->source);
	AUTO(order__exit)
	struct order order = { .lag = ORDER_LAG, .release = recycle, .ctx = feed };
	struct chunk *chunk;
	int got;

	while ((got = feed__next(feed, &chunk, err)) > 0) {
		u64 taken = chunk->taken;

		order__add(&order, chunk);
		if (order.held > ORDER_MEMORY + 3 * taken)
			order__relieve(&order);
		if (drain(session, &order, err))
			return -1;
		session->settled = order.limit;
		show_progress(session, taken);
	}
	order__flush(&order);
	return got ? -1 : drain(session, &order, err);
}

int session__run(struct session *session, struct error *err)
{
	int failed = pump(session, err);

	show_progress(session, UINT64_MAX);
	coverage__explain(&session->coverage, session->source, &session->warnings);
	kernel__explain(&session->kernel, &session->warnings);
	return failed;
}
