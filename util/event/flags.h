// SPDX-License-Identifier: GPL-2.0-or-later
/* The names that a print format gives to the bits of a field, such as gfp_flags. */
#pragma once

#include "util/event/format.h"

struct flag_name {
	u64 bits;
	char *name;
};

struct flag_names {
	struct flag_name *at; /* composite names first, as in the format */
	size_t nr;
	size_t room;
};

/* Adds the __print_flags table of `field`. Entries that are not constants are left out. */
void flag_names__read(struct flag_names *names, const struct format *format, const char *field);
void flag_names__exit(struct flag_names *names);

/* "A|B|0x40": bits without a name stay as a number. The caller frees it. */
char *flag_names__spell(const struct flag_names *names, u64 value);
