/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeping other users out of what the daemon reads and writes. */
#pragma once

#include "util/base/error.h"

/* The path from the root, with its links left in. The caller frees it. */
char *trust__absolute(const char *path);
/* Fails if anybody but this user and root can write the file, or put another in its place. */
int trust__check(const char *path, struct error *err);
/* Opens or makes a regular file for this user alone, through no link. Returns the descriptor. */
int trust__open(const char *path, int flags, struct error *err);
/* Whether the other end of the socket is this user's. */
bool trust__peer(int socket, uid_t *uid);
