// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/script/fields.h"

#define SHOW_PLACE (SHOW_IP | SHOW_SYM | SHOW_SYMOFF | SHOW_DSO)
#define SHOW_ALWAYS (SHOW_COMM | SHOW_TID | SHOW_CPU | SHOW_TIME | SHOW_EVENT | SHOW_TRACE)

static u32 field_named(const char *name)
{
	AUTO(strlist__exit) struct strlist names = { 0 };

	strlist__split(&names, SCRIPT_FIELD_NAMES, ",");
	for (size_t i = 0; i < names.nr; i++)
		if (!strcmp(names.at[i], name))
			return BIT(i);
	return 0;
}

int field_choice__parse(struct field_choice *choice, const char *text, struct error *err)
{
	AUTO(strlist__exit) struct strlist words = { 0 };
	bool changes;

	strlist__split(&words, text, ", ");
	changes = words.nr && strchr("+-", *words.at[0]);
	if (!changes)
		*choice = (struct field_choice){ .replaces = true };
	vec__for_each(word, &words) {
		bool has_sign = strchr("+-", **word), removes = **word == '-';
		u32 field = field_named(*word + has_sign);

		if (!field)
			return error__set(err, "'%s' is not a field; use " SCRIPT_FIELD_NAMES,
					  *word + has_sign);
		if (has_sign != changes)
			return error__set(err, "give + or - to every field of a list, or to none");
		choice->added = removes ? choice->added & ~field : choice->added | field;
		choice->removed = removes ? choice->removed | field : choice->removed & ~field;
	}
	return words.nr ? 0 : error__set(err, "name some of " SCRIPT_FIELD_NAMES);
}

static u32 recorded_fields(const struct evsel *evsel)
{
	u64 type = evsel->attr.sample_type;
	u32 fields = SHOW_EVENT | (evsel->attr.freq ? 0 : SHOW_PERIOD);

	fields |= type & PERF_SAMPLE_TID ? SHOW_COMM | SHOW_PID | SHOW_TID : 0;
	fields |= type & PERF_SAMPLE_CPU ? SHOW_CPU : 0;
	fields |= type & PERF_SAMPLE_TIME ? SHOW_TIME : 0;
	fields |= type & PERF_SAMPLE_PERIOD ? SHOW_PERIOD : 0;
	fields |= type & PERF_SAMPLE_ADDR ? SHOW_ADDR : 0;
	fields |= type & (PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN) ? SHOW_PLACE : 0;
	return fields | (type & PERF_SAMPLE_RAW && evsel->format ? SHOW_TRACE : 0);
}

int field_choice__check(const struct field_choice *choice, const struct evlist *evlist,
			struct error *err)
{
	AUTO(strlist__exit) struct strlist names = { 0 };
	u32 missing = choice->added;

	vec__for_each(evsel, evlist)
		missing &= ~recorded_fields(*evsel);
	if (!missing)
		return 0;
	strlist__split(&names, SCRIPT_FIELD_NAMES, ",");
	return error__set(err, "no event was recorded with the field '%s'; leave it out of -F",
			  names.at[__builtin_ctz(missing)]);
}

u32 field_choice__for(const struct field_choice *choice, const struct evsel *evsel, bool chains)
{
	u32 fields = SHOW_ALWAYS;

	if (choice->replaces)
		fields = 0;
	else if (evsel->attr.type != PERF_TYPE_TRACEPOINT)
		fields |= SHOW_PERIOD | SHOW_PLACE;
	else if (chains && evsel->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
		fields |= SHOW_PLACE;
	return (fields | choice->added) & ~choice->removed & recorded_fields(evsel);
}
