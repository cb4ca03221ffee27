/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The daemon's side of its socket. Nothing here blocks. */
#pragma once

#include "util/base/buffer.h"
#include "util/daemon/request.h"

#include <poll.h>

#define MOST_CLIENTS 64

enum client_state {
	CLIENT_ASKING,
	CLIENT_WAITING, /* for the daemon */
	CLIENT_ANSWERED,
	CLIENT_GONE
};

struct client {
	int fd;
	enum client_state state;
	struct request request;
	size_t moved; /* bytes of the request, and then of the answer */
	u64 since;    /* it came into this state */
	struct buffer answer;
};

struct daemon;

struct clients {
	struct client *at;
	size_t nr;
	size_t room;
};

/* Takes in new clients, answers them as far as can be, and drops those that are done or stalled. */
void clients__serve(struct daemon *daemon, u64 now);
/* Fills in what to wait for, and returns how many: at most MOST_CLIENTS. */
size_t clients__poll_on(const struct clients *clients, struct pollfd *fds);
bool clients__await_ping(const struct clients *clients);
void clients__exit(struct clients *clients);
