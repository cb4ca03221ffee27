// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/profile/profile.h"

const char *profile_key__name(enum profile_key key)
{
	static const char *const names[NR_PROFILE_KEYS] = { "comm", "dso", "symbol", "pid", "cpu" };

	return names[key];
}

bool profile_options__has_key(const struct profile_options *options, enum profile_key key)
{
	for (size_t i = 0; i < options->nr_keys; i++)
		if (options->keys[i] == key)
			return true;
	return false;
}

int profile_options__set_keys(struct profile_options *options, const char *list, struct error *err)
{
	AUTO(strlist__exit) struct strlist words = { 0 };

	strlist__split(&words, list, ", ");
	options->nr_keys = 0;
	vec__for_each(word, &words) {
		enum profile_key key = 0;

		/* As in perf, the start of a name will do. */
		while (key < NR_PROFILE_KEYS && !starts_with(profile_key__name(key), *word))
			key++;
		if (key == NR_PROFILE_KEYS)
			return error__set(err, "'%s' is not comm, dso, sym, pid or cpu", *word);
		if (!profile_options__has_key(options, key))
			options->keys[options->nr_keys++] = key;
	}
	return options->nr_keys ? 0 : error__set(err, "name a key: comm, dso, sym, pid or cpu");
}

void profile_options__exit(struct profile_options *options)
{
	for (size_t i = 0; i < NR_PROFILE_KEYS; i++)
		strlist__exit(&options->only[i]);
}
