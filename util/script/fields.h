// SPDX-License-Identifier: GPL-2.0-or-later
/* The parts of a line, and -F, which chooses among them. */
#pragma once

#include "util/event/evsel.h"

/* In the order of their names in fields.c. */
enum script_field {
	SHOW_COMM = 1 << 0,
	SHOW_PID = 1 << 1,
	SHOW_TID = 1 << 2,
	SHOW_CPU = 1 << 3,
	SHOW_TIME = 1 << 4,
	SHOW_PERIOD = 1 << 5,
	SHOW_EVENT = 1 << 6,
	SHOW_TRACE = 1 << 7,
	SHOW_ADDR = 1 << 8,
	SHOW_IP = 1 << 9,
	SHOW_SYM = 1 << 10,
	SHOW_SYMOFF = 1 << 11,
	SHOW_DSO = 1 << 12,
};

#define SCRIPT_FIELD_NAMES "comm,pid,tid,cpu,time,period,event,trace,addr,ip,sym,symoff,dso"

/* A zeroed one means the defaults. */
struct field_choice {
	bool replaces; /* the defaults */
	u32 added;
	u32 removed;
};

/* "comm,time" replaces what was chosen; "+pid,-cpu" changes it. */
int field_choice__parse(struct field_choice *choice, const char *text, struct error *err);
/* An error if a field was asked for that no event has. */
int field_choice__check(const struct field_choice *choice, const struct evlist *evlist,
			struct error *err);
/* What to show of an event: of the chosen fields, those that it has. */
u32 field_choice__for(const struct field_choice *choice, const struct evsel *evsel, bool chains);
