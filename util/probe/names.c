// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/probe/names.h"

#include "util/base/buffer.h"

#include <ctype.h>

static bool is_word(char c)
{
	return isascii(c) && (isalnum((u8)c) || c == '_');
}

/* The first word of the text, cut short if the suffix needs the room. */
static char *compose(const char *prefix, const char *text, const char *suffix)
{
	size_t length = 0, room = MAX_PROBE_NAME - strlen(prefix) - strlen(suffix);

	while (length < room && is_word(text[length]))
		length++;
	return xasprintf("%s%.*s%s", prefix, (int)length, text, suffix);
}

char *probe__default_group(const struct probe_definition *def, const struct binary *binary)
{
	if (def->group || binary->kind != BINARY_PROGRAM)
		return xstrdup(def->group ?: "probe");
	return compose("probe_", basename(binary->name), "");
}

char *probe__default_name(const struct probe_definition *def, const char *function)
{
	const char *base = def->event ?: function;
	AUTO_FREE char *suffix = !def->event && def->function && def->line
					 ? xasprintf("_L%d", def->line)
					 : xstrdup(def->is_return ? "__return" : "");

	return compose(is_word(*base) && !isdigit((u8)*base) ? "" : "_", base, suffix);
}

char *probe_event__full_name(const struct probe_event *event)
{
	return xasprintf("%s:%s", event->group, event->name);
}

/* Equal for the events that the kernel lets share a name. */
static u32 shape_of(struct interner *shapes, const struct probe_event *event)
{
	AUTO(buffer__exit) struct buffer shape = { 0 };

	buffer__printf(&shape, "%s", event->name);
	vec__for_each(arg, &event->args)
		buffer__printf(&shape, " %.*s%s", (int)strcspn(*arg, "=:"), *arg,
			       strchrnul(*arg, ':'));
	return interner__add(shapes, shape.at, shape.nr);
}

static int choose(struct probe_event *event, struct interner *taken,
		  const struct interner *installed, bool force, struct error *err)
{
	AUTO_FREE char *base = xstrdup(event->name);

	for (int n = 1;; n++) {
		AUTO_FREE char *full = probe_event__full_name(event);
		AUTO_FREE char *suffix = xasprintf("_%d", n);
		bool exists = interner__find(installed, full, strlen(full));

		if (exists && !force && n == 1)
			return error__set(err,
					  "%s exists already: remove it with --del, give another "
					  "name with NAME=, or add --force",
					  full);
		if (!exists && !interner__find(taken, full, strlen(full))) {
			interner__text(taken, full);
			return 0;
		}
		free(event->name);
		event->name = compose("", base, suffix);
	}
}

int probe_events__name(struct probe_events *events, struct interner *taken,
		       const struct interner *installed, bool force, struct error *err)
{
	AUTO(interner__exit) struct interner shapes = { 0 };
	AUTO(strlist__exit) struct strlist chosen = { 0 };

	vec__for_each(event, events) {
		u32 shape = shape_of(&shapes, event);

		if (shape && shape <= chosen.nr) {
			free(event->name);
			event->name = xstrdup(chosen.at[shape - 1]);
			continue;
		}
		if (choose(event, taken, installed, force, err))
			return -1;
		strlist__add(&chosen, event->name);
	}
	return 0;
}
