// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/cli/values.h"

#include "util/base/parse.h"

#define LARGEST_RING GIB

static u64 parsed(int (*parse)(const char *, u64 *, struct error *), const struct argp_state *state,
		  const char *option, const char *text)
{
	struct error err;
	u64 value;

	if (parse(text, &value, &err))
		cli__misuse(state, "%s: %s", option, err.text);
	return value;
}

u64 value__number(const struct argp_state *state, const char *option, const char *text)
{
	return parsed(parse_u64, state, option, text);
}

u64 value__positive(const struct argp_state *state, const char *option, const char *text,
		    u64 highest)
{
	u64 value = value__number(state, option, text);

	if (!value || value > highest)
		cli__misuse(state, "%s: %s is not between 1 and %llu", option, text, highest);
	return value;
}

u64 value__size(const struct argp_state *state, const char *option, const char *text)
{
	return parsed(parse_size, state, option, text);
}

u64 value__time(const struct argp_state *state, const char *option, const char *text)
{
	return parsed(parse_duration, state, option, text);
}

u64 value__duration(const struct argp_state *state, const char *text)
{
	u64 nsec = value__time(state, "--duration", text);

	if (!nsec)
		cli__misuse(state, "--duration: it must be above zero");
	return nsec;
}

double value__percent(const struct argp_state *state, const char *option, const char *text)
{
	char *end;
	double percent = strtod(text, &end);

	if (end == text || (*end && strcmp(end, "%") != 0) || !(percent >= 0 && percent <= 100))
		cli__misuse(state, "%s: '%s' is not a percentage from 0 to 100", option, text);
	return percent;
}

size_t value__ring(const struct argp_state *state, const char *option, const char *text, u64 unit)
{
	u64 size = (u64)getpagesize();
	u64 wanted = text[strspn(text, "0123456789")]
			     ? value__size(state, option, text)
			     : value__positive(state, option, text, LARGEST_RING / unit) * unit;

	if (!wanted || wanted > LARGEST_RING)
		cli__misuse(state, "%s: %s is not between one page and 1G", option, text);
	while (size < wanted)
		size *= 2;
	return (size_t)size;
}
