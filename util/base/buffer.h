// SPDX-License-Identifier: GPL-2.0-or-later
/* Growing bytes. A zeroed buffer is empty. Integers go in this machine's byte order. */
#pragma once

#include "util/base/vec.h"

struct buffer {
	u8 *at;
	size_t nr;
	size_t room;
};

void buffer__exit(struct buffer *buf);
void buffer__put(struct buffer *buf, const void *data, size_t size);
void buffer__zeros(struct buffer *buf, size_t size);
void buffer__u32(struct buffer *buf, u32 value);
void buffer__u64(struct buffer *buf, u64 value);
void buffer__printf(struct buffer *buf, const char *fmt, ...) PRINTF(2, 3);
/* The contents, followed by a NUL that is not counted. The buffer still owns them. */
char *buffer__string(struct buffer *buf);
