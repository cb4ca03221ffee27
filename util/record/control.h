/* SPDX-License-Identifier: GPL-2.0-or-later */
/* perf's --control: commands from a fifo or a descriptor. */
#pragma once

#include "util/base/buffer.h"
#include "util/base/error.h"

enum control_verb {
	CONTROL_ENABLE,
	CONTROL_DISABLE,
	CONTROL_EVLIST,
	CONTROL_SNAPSHOT,
	CONTROL_STOP,
	CONTROL_PING,
	CONTROL_UNKNOWN,
};

struct control_command {
	enum control_verb verb;
	const char *argument; /* the rest of the line; of an unknown command, all of it */
};

/* A zeroed one is closed. */
struct control {
	bool is_open;
	bool ended; /* every writer has gone */
	int fd;
	int ack; /* or -1 */
	struct buffer line;
};

/* "fifo:CTL[,ACK]" or "fd:N[,M]". Call control__exit() whether or not it succeeds. */
int control__open(struct control *control, const char *text, struct error *err);
void control__exit(struct control *control);
/* Does not wait. The command lasts until the next call.  */
bool control__next(struct control *control, struct control_command *command);
void control__acknowledge(const struct control *control);
