/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The base directory, its lock, and its socket. */
#pragma once

#include "util/base/error.h"

#include <sys/un.h>

struct base {
	char *path; /* absolute */
	int lock;
	int socket; /* listening */
};

#define BASE_INIT                                                                                  \
	{                                                                                          \
		.lock = -1, .socket = -1                                                           \
	}

/* Makes the folder if need be, locks it, and makes it the current directory. */
int base__claim(struct base *base, const char *path, struct error *err);
void base__exit(struct base *base);
/* Returns a socket to this user's daemon. Reads and writes give up after `patience` seconds. */
int base__connect(const char *path, int patience, struct error *err);
