// SPDX-License-Identifier: GPL-2.0-or-later
/* The kernel's list of dynamic events. */
#include "util/probe/probe.h"

#include "util/probe/definition.h"

#include <ctype.h>
#include <errno.h>
#include <tracefs.h>

/* The kernel reads a page at a time, and would take the rest for another command. */
#define MAX_COMMAND 4000
#define MAX_ARGUMENTS 128

DEFINE_AUTO(struct tracefs_dynevent, tracefs_dynevent_free)
DEFINE_AUTO(struct tracefs_dynevent *, tracefs_dynevent_list_free)

static int check_word(const char *word, struct error *err)
{
	/* The kernel's isspace() takes 0xa0 for a blank. */
	for (const u8 *at = (const u8 *)word; *at; at++)
		if (*at <= ' ' || *at == '#' || *at == 0x7f || *at == 0xa0)
			return error__set(err,
					  "the kernel cannot take a blank, a control character "
					  "or '#' in '%s'",
					  word);
	return 0;
}

static int check_names(const char *group, const char *name, struct error *err)
{
	if (probe__is_name(group) && probe__is_name(name))
		return 0;
	return error__set(err, "'%s:%s' is not an event's name", group, name);
}

int probe_event__check(const struct probe_event *event, const char *group, const char *name,
		       struct error *err)
{
	size_t length = strlen(group) + strlen(name) + strlen(event->place);

	if (check_names(group, name, err) || check_word(event->place, err))
		return -1;
	vec__for_each(arg, &event->args) {
		if (check_word(*arg, err))
			return -1;
		length += strlen(*arg) + 1;
	}
	if (length > MAX_COMMAND || event->args.nr > MAX_ARGUMENTS)
		return error__set(err, "%s:%s is over the limit of %d arguments or %d bytes", group,
				  name, MAX_ARGUMENTS, MAX_COMMAND);
	return 0;
}

static int check_access(const char *file, int mode, struct error *err)
{
	const char *dir = tracefs_tracing_dir();
	AUTO_FREE char *path = dir ? xasprintf("%s/%s", dir, file) : NULL;

	if (!dir)
		return error__set(err, "tracefs is not mounted; run as root");
	if (!eaccess(path, mode))
		return 0;
	if (errno == ENOENT)
		return error__set(err,
				  "this kernel has no %s; probes need CONFIG_KPROBE_EVENTS or "
				  "CONFIG_UPROBE_EVENTS",
				  file);
	return error__sys(err, "probes need root: cannot use %s", path);
}

static int check_kind(enum probe_kind kind, struct error *err)
{
	return check_access(kind < PROBE_UPROBE ? "kprobe_events" : "uprobe_events", W_OK, err);
}

static struct tracefs_dynevent *describe(enum probe_kind kind, const char *group, const char *name,
					 const char *place, const char *args)
{
	const char *colon = strrchr(place, ':');
	AUTO_FREE char *path = xstrndup(place, colon ? (size_t)(colon - place) : 0);
	u64 offset = colon ? strtoull(colon + 1, NULL, 16) : 0;

	switch (kind) {
	case PROBE_KPROBE:
		return tracefs_kprobe_alloc(group, name, place, args);
	case PROBE_KRETPROBE:
		return tracefs_kretprobe_alloc(group, name, place, args, 0);
	case PROBE_UPROBE:
		return tracefs_uprobe_alloc(group, name, path, offset, args);
	default:
		return tracefs_uretprobe_alloc(group, name, path, offset, args);
	}
}

/* The kernel logs "[TIME] WHO: error: REASON", and the command on the next line. */
static int refused(const struct probe_event *event, const char *group, const char *name,
		   struct error *err)
{
	int cause = errno;
	AUTO_FREE char *log = tracefs_error_last(NULL);
	AUTO_FREE char *command = xasprintf(":%s/%s ", group, name);
	const char *reason = log && strstr(log, command) ? strstr(log, "error: ") : NULL;

	errno = cause;
	reason = reason ? reason + strlen("error: ") : strerror(cause);
	return error__set(err, "the kernel refuses %s:%s at %s: %.*s", group, name,
			  event->point ?: event->place, (int)strcspn(reason, "\n"), reason);
}

int probe_event__install(const struct probe_event *event, const char *group, const char *name,
			 struct error *err)
{
	AUTO(tracefs_dynevent_free_p) struct tracefs_dynevent *dynamic = NULL;
	AUTO_FREE char *args = strlist__join(&event->args, " ");

	if (probe_event__check(event, group, name, err) || check_kind(event->kind, err))
		return -1;
	dynamic = describe(event->kind, group, name, event->place, args);
	return tracefs_dynevent_create(dynamic) ? refused(event, group, name, err) : 0;
}

int probe__remove(enum probe_kind kind, const char *group, const char *name, struct error *err)
{
	AUTO(tracefs_dynevent_free_p) struct tracefs_dynevent *dynamic = NULL;

	if (check_word(group, err) || check_word(name, err) || check_kind(kind, err))
		return -1;
	/* To the kernel, no name means the whole group. */
	if (!*name)
		return check_names(group, name, err);
	dynamic = describe(kind, group, name, "any:0", "");
	if (!tracefs_dynevent_destroy(dynamic, false))
		return 0;
	if (errno == EBUSY)
		return error__set(
			err,
			"cannot remove %s:%s while it is being recorded; stop that recorder first",
			group, name);
	return error__sys(err, "cannot remove %s:%s", group, name);
}

/* libtracefs 1.6 also gives each uprobe as a kprobe, so the place has to tell them apart. */
static void add_installed(struct probe_events *out, struct tracefs_dynevent *dynamic)
{
	struct probe_event event = { 0 };
	AUTO_FREE char *args = NULL;
	enum tracefs_dynevent_type type = tracefs_dynevent_info(dynamic, &event.group, &event.name,
								NULL, &event.place, &args);
	bool user = type & (TRACEFS_DYNEVENT_UPROBE | TRACEFS_DYNEVENT_URETPROBE);
	bool leaves = type & (TRACEFS_DYNEVENT_KRETPROBE | TRACEFS_DYNEVENT_URETPROBE);

	if (!event.group || !event.name || !event.place || user != !!strchr(event.place, '/')) {
		probe_event__exit(&event);
		return;
	}
	event.kind = (user ? PROBE_UPROBE : PROBE_KPROBE) + leaves;
	strlist__split(&event.args, args ?: "", " ");
	vec__push(out, event);
}

int probe__installed(struct probe_events *out, struct error *err)
{
	AUTO(tracefs_dynevent_list_free_p) struct tracefs_dynevent **all = NULL;

	if (check_access("dynamic_events", R_OK, err) && check_access("uprobe_events", R_OK, err) &&
	    check_access("kprobe_events", R_OK, err))
		return -1;
	all = tracefs_dynevent_get_all(TRACEFS_DYNEVENT_KPROBE | TRACEFS_DYNEVENT_KRETPROBE |
					       TRACEFS_DYNEVENT_UPROBE | TRACEFS_DYNEVENT_URETPROBE,
				       NULL);
	for (size_t i = 0; all && all[i]; i++)
		add_installed(out, all[i]);
	return 0;
}
