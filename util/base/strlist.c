// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/base/strlist.h"

#include "util/base/buffer.h"

void strlist__exit(struct strlist *list)
{
	vec__for_each(text, list)
		free(*text);
	vec__exit(list);
}

void strlist__add(struct strlist *list, const char *text)
{
	vec__push(list, xstrdup(text));
}

void strlist__addf(struct strlist *list, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vec__push(list, xvasprintf(fmt, args));
	va_end(args);
}

void strlist__append(struct strlist *list, const struct strlist *more)
{
	vec__for_each(text, more)
		strlist__add(list, *text);
}

void strlist__split(struct strlist *list, const char *text, const char *separators)
{
	while (*(text += strspn(text, separators))) {
		size_t len = strcspn(text, separators);

		vec__push(list, xstrndup(text, len));
		text += len;
	}
}

bool strlist__has(const struct strlist *list, const char *text)
{
	vec__for_each(held, list)
		if (!strcmp(*held, text))
			return true;
	return false;
}

char *strlist__join(const struct strlist *list, const char *separator)
{
	struct buffer joined = { 0 };

	for (size_t i = 0; i < list->nr; i++)
		buffer__printf(&joined, "%s%s", i ? separator : "", list->at[i]);
	return buffer__string(&joined);
}
