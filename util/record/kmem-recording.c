// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/record/kmem-recording.h"

#include "util/base/clock.h"
#include "util/base/file.h"
#include "util/event/note.h"
#include "util/live/perf-event.h"
#include "util/record/cgroups.h"
#include "util/record/self.h"
#include "util/record/slab-caches.h"

#define LOOK_INTERVAL (100 * NSEC_PER_MSEC)
#define FIRST_INTERVAL NSEC_PER_SEC
#define LONGEST_INTERVAL (60 * NSEC_PER_SEC)

static int open_hooks(struct kmem_recording *k, const struct kmem_choice *choice, struct error *err)
{
	pid_t own_pid;

	if (choice->no_bpf)
		return error__set(err, "--no-bpf was given");
	return self__kernel_tid(&own_pid, err) ?: hooks__open(&k->hooks, choice, own_pid, err);
}

static int open_what_can_be(struct kmem_recording *k, struct error *err)
{
	const struct kmem_choice *choice = k->choice;
	int failed = open_hooks(k, choice, err);
	const char *gaps[NR_GAPS];

	k->sampling_refused = failed && choice->sample_size;
	if (k->sampling_refused)
		return error__prefix(
			err, "--sample needs BPF. Without it, record every event, for a short time "
			     "or for one --cache, or compare two snapshots. The cause");
	for (enum hook_gap gap = 0; gap < NR_GAPS; gap++)
		gaps[gap] = failed ? err->text : k->hooks.gaps[gap];
	if (gaps[GAP_VMALLOC] && (choice->allocators & BIT(ALLOCATOR_VMALLOC))) {
		if (choice->allocators == BIT(ALLOCATOR_VMALLOC))
			return error__set(err,
					  "vmalloc cannot be recorded: %s; 'kmperf kmem report "
					  "/proc/vmallocinfo' shows its areas",
					  gaps[GAP_VMALLOC]);
		strlist__addf(&k->caveats, CAVEAT_CHOSEN ": vmalloc was not recorded: %s",
			      gaps[GAP_VMALLOC]);
	}
	if (gaps[GAP_SILENT_FREES] && (choice->allocators & BIT(ALLOCATOR_SLAB)))
		strlist__addf(&k->caveats,
			      CAVEAT_SILENT ": bulk calls and kfree_rcu were not recorded, so some "
					    "of what seems held is gone: %s",
			      gaps[GAP_SILENT_FREES]);
	else if (gaps[GAP_BULK_ALLOCATIONS] &&
		 (choice->allocators & (BIT(ALLOCATOR_SLAB) | BIT(ALLOCATOR_PAGE))))
		strlist__addf(&k->caveats, CAVEAT_CHOSEN ": bulk allocations were not recorded: %s",
			      gaps[GAP_BULK_ALLOCATIONS]);
	return 0;
}

int kmem_recording__prepare(struct kmem_recording *k, struct event_specs *specs, struct error *err)
{
	const struct kmem_choice *choice = k->choice;

	if (!choice)
		return 0;
	perf_event__raise_limits();
	if (kmem_events__add(specs, choice, &k->caveats, err) ||
	    pools__open(&k->pools, &choice->pool, specs, k->warnings, err))
		return -1;

	if ((choice->allocators & ~(BIT(ALLOCATOR_PERCPU) | BIT(ALLOCATOR_POOL))) &&
	    open_what_can_be(k, err))
		return -1;
	for (enum hook_event event = 0; event < NR_HOOK_EVENTS; event++)
		if (k->hooks.events & BIT(event))
			hook_event__add(specs, event,
					choice->stacks || choice->sample_size ||
						event != HOOK_SLAB_ALLOC);
	return 0;
}

static void note_file(struct kmem_recording *k, enum note_kind kind, u64 time, const char *path)
{
	AUTO(buffer__exit) struct buffer text = { 0 };
	struct error ignored;

	if (!file__read(path, 16 * MIB, &text, &ignored))
		note__write(k->out, kind, time, text.at, text.nr);
}

static void note_counters(struct kmem_recording *k, u64 now)
{
	note_file(k, NOTE_MEMINFO, now, "/proc/meminfo");
	note_file(k, NOTE_SLABINFO, now, "/proc/slabinfo");
	k->counters_interval =
		MIN(MAX(k->counters_interval * 5 / 4, FIRST_INTERVAL), LONGEST_INTERVAL);
	k->next_counters = now + k->counters_interval;
}

static void note_caveats(struct kmem_recording *k, u64 time)
{
	vec__for_each(text, &k->caveats)
		note__write(k->out, NOTE_CAVEAT, time, *text, strlen(*text));
	strlist__exit(&k->caveats);
}

static void note_reclaimable(struct kmem_recording *k, u64 time)
{
	AUTO(buffer__exit) struct buffer names = { 0 };

	if (k->choice->allocators & BIT(ALLOCATOR_SLAB))
		slab_caches__list_reclaimable(&names);
	if (names.nr)
		note__write(k->out, NOTE_RECLAIMABLE_CACHES, time, names.at, names.nr);
}

int kmem_recording__open(struct kmem_recording *k, const struct capture *capture,
			 const struct target *target, struct error *err)
{
	if (!k->choice)
		return 0;
	if (hooks__connect(&k->hooks, capture, err))
		return -1;
	if (k->choice->sample_size)
		note__write(k->out, NOTE_SAMPLING, 0, &k->choice->sample_size, sizeof(u64));
	vec__for_each(cpu, &target->online)
		vec__push(&k->watched, *cpu);
	synthesize__cgroups(k->out);
	note_reclaimable(k, 0);
	note_caveats(k, 0);
	note_counters(k, clock__nsec(LIVE_CLOCK));
	return 0;
}

/* A CPU has no events when it comes online, even if it had them before it went. */
static void watch_cpus(struct kmem_recording *k)
{
	AUTO(cpulist__exit) struct cpulist online = { 0 };
	const struct cpulist before = k->watched;
	struct error ignored;
	size_t known = 0;

	if (k->has_gap || cpulist__of_system("cpu/online", &online, &ignored))
		return;
	vec__for_each(cpu, &online) {
		while (known < before.nr && before.at[known] < *cpu)
			known++;
		if (k->has_gap || (known < before.nr && before.at[known] == *cpu))
			continue;
		k->has_gap = true;
		strlist__addf(&k->caveats,
			      CAVEAT_GAP ": CPU %u came online during the recording, and its "
					 "allocations and frees are missing",
			      *cpu);
		strlist__add(k->warnings, strstr(k->caveats.at[k->caveats.nr - 1], ": ") + 2);
	}
	k->watched = online;
	online = before;
}

static void count_losses(struct kmem_recording *k)
{
	u64 skipped = hooks__skipped(&k->hooks), more = skipped - k->skipped;

	if (skipped > k->skipped)
		note__write(k->out, NOTE_SKIPPED, 0, &more, sizeof(more));
	k->skipped = MAX(skipped, k->skipped);
	k->lost = hooks__lost(&k->hooks) + k->skipped;
}

void kmem_recording__tick(struct kmem_recording *k, u64 now, bool last)
{
	if (!k->choice)
		return;

	if (last || now >= k->next_look) {
		k->next_look = now + LOOK_INTERVAL;
		count_losses(k);
		watch_cpus(k);
		note_caveats(k, now);
	}
	if (last || now >= k->next_counters)
		note_counters(k, now);
}

void kmem_recording__exit(struct kmem_recording *k)
{
	hooks__exit(&k->hooks);
	pools__exit(&k->pools);
	strlist__exit(&k->caveats);
	cpulist__exit(&k->watched);
}
