// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/record/kernel-notes.h"

#include "util/base/clock.h"
#include "util/data/write-record.h"
#include "util/event/note.h"
#include "util/live/live-event.h"
#include "util/record/kernel-text.h"
#include "util/symbol/build-id.h"

#define KERNEL_NAME "[kernel.kallsyms]"
#define MAX_READINGS 4
#define COPY_WAIT_MS 100

/* What has been read of one load. */
struct load {
	const char *name;
	u64 time;
	u64 start;
	u64 size;
	struct build_id id;
	struct buffer lines;
	bool settled;
	bool copied; /* in the kernel, so it is right whatever has happened since */
};

struct loads {
	struct load *at;
	size_t nr;
	size_t room;
};

static void loads__exit(struct loads *loads)
{
	vec__for_each(load, loads)
		buffer__exit(&load->lines);
	vec__exit(loads);
}

/* The load is settled if this reading says what the one before did. */
static void load__read(struct load *load, const struct kernel_text *text)
{
	const struct loaded_module *module = kernel_text__module(text, load->name);
	AUTO(buffer__exit) struct buffer before = load->lines;

	*load = (struct load){ load->name, load->time };
	if (!module)
		return;
	load->start = module->start;
	load->size = module->size;
	load->id = build_id__of_running_module(load->name);
	loaded_module__describe(module, &load->lines);
	load->settled = !strcmp(buffer__string(&before), buffer__string(&load->lines));
}

static bool is_current(const struct kernel_notes *notes, const struct load *load)
{
	return !notes->watch.overflowed &&
	       !module_watch__count(&notes->watch, load->name, load->time, UINT64_MAX);
}

/*
 * /proc/kallsyms skips or repeats lines when any module comes, goes or drops its init
 * symbols during a reading, and a missing symbol would lend its code to the one before.
 */
static void settle(struct kernel_notes *notes, struct loads *loads)
{
	for (int i = 0; i < MAX_READINGS; i++) {
		AUTO(kernel_text__exit) struct kernel_text text = { 0 };

		vec__for_each(load, loads) {
			if (load->settled || !is_current(notes, load))
				continue;
			if (!text.reference)
				kernel_text__read(&text, false);
			load__read(load, &text);
		}
		module_watch__poll(&notes->watch);
	}
}

/* The copy that was made of this load: no other event of the module lies between the two times. */
static void load__take_copy(struct load *load, struct kernel_notes *notes)
{
	vec__for_each(copy, &notes->copies.all) {
		u64 time = copy->summary.head.time;

		if (!module_copy__is_whole(copy) || strcmp(copy->summary.name, load->name) != 0 ||
		    module_watch__count(&notes->watch, load->name, MIN(time, load->time),
					MAX(time, load->time)) > (time < load->time))
			continue;
		load->start = copy->summary.core.start;
		load->size = copy->summary.core.size;
		load->id = module_copy__build_id(copy);
		module_copy__describe(copy, &load->lines);
		load->settled = load->copied = true;
		return;
	}
}

/* The load's event and its copy come from one tracepoint, and the event may be the first. */
static void load__await_copy(struct load *load, struct kernel_notes *notes)
{
	load__take_copy(load, notes);
	while (!load->copied && notes->copies.ring &&
	       clock__nsec(LIVE_CLOCK) < load->time + COPY_WAIT_MS * NSEC_PER_MSEC) {
		usleep(1000);
		module_copies__poll(&notes->copies);
		load__take_copy(load, notes);
	}
}

static struct buffer *home(struct kernel_notes *notes, u64 time)
{
	return time ? &notes->waiting : notes->out;
}

static void write_map(struct kernel_notes *notes, const struct load *load)
{
	AUTO_FREE char *name = xasprintf("[%s]", load->name);

	if (!load->start)
		return;
	written__kernel_map(home(notes, load->time), load->start, load->size, 0, name, load->time);
	feature_set__build_id(notes->features, PERF_RECORD_MISC_KERNEL, load->id.bytes,
			      load->id.size, name);
}

static void write_load(struct kernel_notes *notes, struct load *load)
{
	bool known = load->copied || (load->settled && is_current(notes, load));
	AUTO_FREE char *text =
		xasprintf("name %s\n%s", load->name, known ? buffer__string(&load->lines) : "");

	note__write(home(notes, load->time), NOTE_MODULE_LOAD, load->time, text, strlen(text));
	if (!known)
		return;
	write_map(notes, load);
	if (!strlist__has(&notes->named, load->name))
		strlist__add(&notes->named, load->name);
}

static void write_core(struct kernel_notes *notes, const struct kernel_text *text)
{
	AUTO_FREE char *name = xasprintf(KERNEL_NAME "%s", text->reference);
	struct build_id id = build_id__of_running_kernel();
	u64 end = text->end > text->start ? text->end : UINT64_MAX;

	written__kernel_map(notes->out, text->start, end - text->start, text->start, name, 0);
	feature_set__build_id(notes->features, PERF_RECORD_MISC_KERNEL, id.bytes, id.size,
			      KERNEL_NAME);
}

static void write_present(struct kernel_notes *notes, const struct kernel_text *text, bool symbols)
{
	AUTO(loads__exit) struct loads loads = { 0 };

	vec__for_each(module, &text->modules) {
		vec__push(&loads, (struct load){ module->name });
		load__read(&loads.at[loads.nr - 1], text);
	}
	module_watch__poll(&notes->watch);
	vec__for_each(load, &loads)
		load->settled = !notes->watch.events.nr;
	settle(notes, &loads);
	vec__for_each(load, &loads) {
		if (symbols)
			write_load(notes, load);
		else
			write_map(notes, load);
	}
}

static void stop_watching(struct kernel_notes *notes)
{
	module_watch__exit(&notes->watch);
	module_copies__exit(&notes->copies);
}

void kernel_notes__start(struct kernel_notes *notes, bool symbols, const struct cpulist *cpus,
			 struct capture *capture)
{
	AUTO(kernel_text__exit) struct kernel_text text = { 0 };
	struct error err;
	bool watches = symbols && !access("/proc/modules", F_OK), unwatched;

	/* Without it, /proc still tells of the modules that stay long enough. */
	if (watches && notes->use_bpf)
		module_copies__open(&notes->copies, &err);
	unwatched = watches && module_watch__open(&notes->watch, cpus, capture, &err);
	if (unwatched)
		stop_watching(notes);
	kernel_text__read(&text, true);
	write_core(notes, &text);
	if (symbols && !text.end) {
		strlist__add(notes->warnings,
			     "kernel addresses are hidden, so its functions will have no names; "
			     "that takes CAP_SYSLOG and sysctl kernel.kptr_restrict below 2");
		stop_watching(notes);
		symbols = false;
	}
	if (symbols && unwatched)
		strlist__addf(notes->warnings, "modules that come or go will not be noticed: %s",
			      err.text);
	if (symbols)
		note__write(notes->out, NOTE_KALLSYMS, 0, text.core.at, text.core.nr);
	write_present(notes, &text, symbols);
}

/* Any module may have been replaced unseen, so none keeps its symbols. */
static void give_up(struct kernel_notes *notes, u64 time)
{
	vec__for_each(name, &notes->named)
		note__write(&notes->waiting, NOTE_MODULE_UNLOAD, time, *name, strlen(*name));
	strlist__add(notes->warnings, "modules came and went too fast to follow; from then on "
				      "their functions have no names");
	stop_watching(notes);
}

/* Returns the time of the last that it wrote. */
static u64 write_events(struct kernel_notes *notes)
{
	struct module_watch *watch = &notes->watch;
	AUTO(loads__exit) struct loads loads = { 0 };
	size_t next = 0;
	u64 until;

	if (!watch->events.nr)
		return 0;
	until = watch->events.at[watch->events.nr - 1].time;
	vec__for_each(event, &watch->events) {
		if (event->load)
			vec__push(&loads, (struct load){ event->name, event->time });
	}
	vec__for_each(load, &loads)
		load__await_copy(load, notes);
	settle(notes, &loads);
	vec__for_each(event, &watch->events) {
		if (event->time > until)
			break;
		if (!event->load)
			note__write(&notes->waiting, NOTE_MODULE_UNLOAD, event->time, event->name,
				    strlen(event->name));
		else if (next < loads.nr && loads.at[next].name == event->name)
			write_load(notes, &loads.at[next++]);
		else /* it showed up late, from another CPU's ring */
			write_load(notes, &(struct load){ event->name, event->time });
	}
	module_watch__forget(watch, until);
	return until;
}

void kernel_notes__update(struct kernel_notes *notes)
{
	u64 until;

	module_watch__poll(&notes->watch);
	module_copies__poll(&notes->copies);
	until = write_events(notes);
	vec__for_each(copy, &notes->copies.all)
		if (copy->summary.head.kind == MODULE_STARTED)
			note__write(&notes->waiting, NOTE_MODULE_STARTED, copy->summary.head.time,
				    copy->summary.name, strlen(copy->summary.name));
	module_copies__forget(&notes->copies, until);
	if (notes->watch.overflowed && until)
		give_up(notes, until);
}

void kernel_notes__release(struct kernel_notes *notes, u64 until)
{
	struct buffer *waiting = &notes->waiting;
	size_t kept = 0;

	for (size_t done = 0, size; done < waiting->nr; done += size) {
		const u8 *at = waiting->at + done;

		size = record__at(at, false).size;
		if (written__time(at) <= until) {
			buffer__put(notes->out, at, size);
		} else {
			memmove(waiting->at + kept, at, size);
			kept += size;
		}
	}
	waiting->nr = kept;
}

void kernel_notes__exit(struct kernel_notes *notes)
{
	buffer__exit(&notes->waiting);
	stop_watching(notes);
	strlist__exit(&notes->named);
}
