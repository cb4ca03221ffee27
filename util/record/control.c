// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/record/control.h"

#include "util/base/alloc.h"
#include "util/base/file.h"
#include "util/base/parse.h"
#include "util/base/vec.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/stat.h>

#define LONGEST_COMMAND 256
/* With its NUL, as perf sends it. */
#define ACK "ack\n"

/* Opened for writing too, so that it never ends between two writers. */
static int open_fifo(const char *path, int *fd, struct error *err)
{
	struct stat st;

	if (!stat(path, &st) && !S_ISFIFO(st.st_mode))
		return error__set(err, "'%s' is not a fifo; make one with mkfifo", path);
	*fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	return *fd < 0 ? error__sys(err, "cannot open the fifo '%s'", path) : 0;
}

static int open_descriptor(const char *text, int *fd, struct error *err)
{
	u64 number;

	if (parse_u64(text, &number, err))
		return -1;
	*fd = fcntl((int)MIN(number, INT_MAX), F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	return *fd < 0 ? error__sys(err, "cannot use descriptor %s", text) : 0;
}

int control__open(struct control *control, const char *text, struct error *err)
{
	int (*open_one)(const char *, int *, struct error *) =
		starts_with(text, "fifo:") ? open_fifo : open_descriptor;
	AUTO_FREE char *copy = xstrdup(text);
	char *rest = copy, *first;

	*control = (struct control){ true, .fd = -1, .ack = -1 };
	if (!starts_with(text, "fifo:") && !starts_with(text, "fd:"))
		return error__set(err, "--control: '%s' is not fifo:CTL[,ACK] or fd:N[,M]", text);
	strsep(&rest, ":");
	first = strsep(&rest, ",");
	if (open_one(first, &control->fd, err) || (rest && open_one(rest, &control->ack, err)))
		return error__prefix(err, "--control");
	return 0;
}

void control__exit(struct control *control)
{
	if (control->is_open) {
		auto_close(&control->fd);
		auto_close(&control->ack);
	}
	buffer__exit(&control->line);
	control->is_open = false;
}

static bool is_ready(int fd, short events)
{
	struct pollfd ready = { fd, events };

	return poll(&ready, 1, 0) > 0;
}

bool control__next(struct control *control, struct control_command *command)
{
	static const char *const verbs[CONTROL_UNKNOWN] = { "enable",	"disable", "evlist",
							    "snapshot", "stop",	   "ping" };
	struct buffer *line = &control->line;
	const char *text;
	ssize_t got = 1;
	char letter;

	line->nr = 0;
	for (int i = 0; i < LONGEST_COMMAND && control->is_open && is_ready(control->fd, POLLIN);
	     i++) {
		got = read(control->fd, &letter, 1);
		if (got <= 0 || ((letter == '\n' || !letter) && line->nr))
			break;
		if (letter && !strchr("\r\n", letter))
			vec__push(line, (u8)letter);
	}
	if (!line->nr) {
		if (!got || (got < 0 && errno != EAGAIN))
			control->ended = true;
		return false;
	}
	text = buffer__string(line);
	*command = (struct control_command){ 0, text };
	while (command->verb < CONTROL_UNKNOWN && !starts_with(text, verbs[command->verb]))
		command->verb++;
	if (command->verb < CONTROL_UNKNOWN) {
		text += strlen(verbs[command->verb]);
		command->argument = text + strspn(text, " ");
	}
	return true;
}

/* Nobody may be reading, and recording must go on. */
void control__acknowledge(const struct control *control)
{
	if (control->ack >= 0 && is_ready(control->ack, POLLOUT))
		file__write_all(control->ack, ACK, sizeof(ACK));
}
