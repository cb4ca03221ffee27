// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/base/buffer.h"

void buffer__exit(struct buffer *buf)
{
	vec__exit(buf);
}

void buffer__put(struct buffer *buf, const void *data, size_t size)
{
	if (!size)
		return;
	vec__reserve(buf, size);
	memcpy(buf->at + buf->nr, data, size);
	buf->nr += size;
}

void buffer__zeros(struct buffer *buf, size_t size)
{
	vec__reserve(buf, size);
	memset(buf->at + buf->nr, 0, size);
	buf->nr += size;
}

void buffer__u32(struct buffer *buf, u32 value)
{
	buffer__put(buf, &value, sizeof(value));
}

void buffer__u64(struct buffer *buf, u64 value)
{
	buffer__put(buf, &value, sizeof(value));
}

void buffer__printf(struct buffer *buf, const char *fmt, ...)
{
	va_list args;
	char *text;

	va_start(args, fmt);
	text = xvasprintf(fmt, args);
	va_end(args);
	buffer__put(buf, text, strlen(text));
	free(text);
}

char *buffer__string(struct buffer *buf)
{
	vec__reserve(buf, 1);
	buf->at[buf->nr] = '\0';
	return (char *)buf->at;
}
