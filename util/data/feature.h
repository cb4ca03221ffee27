// SPDX-License-Identifier: GPL-2.0-or-later
/* The bodies of a recording's features: what it says of its machine and events. */
#pragma once

#include "util/event/source.h"

/* Whether we have any use for the body. */
bool feature__is_read(u64 bit);

/*
 * Notes that the feature is there, and reads it if we use it. A damaged one
 * becomes a warning of the source, with `offset` as its place.
 */
void feature__read(struct source *source, u64 bit, struct cursor body, u64 offset);

/* One entry of the build id feature, which is also a record of the pipe form. */
void feature__read_build_id(struct env *env, struct record record);
