// SPDX-License-Identifier: GPL-2.0-or-later
/* What the fuzz targets share. Each C file in this folder is one target. */
#pragma once

#include "util/base/file.h"
#include "util/data/reader.h"
#include "util/session/session.h"

#include <sys/mman.h>

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

/* Output is formatted in full, and thrown away. */
static inline FILE *fuzz__sink(void)
{
	return must_have(fopen("/dev/null", "we"));
}

/* A session over the bytes, read as a file; NULL if they are refused. */
static inline struct session *fuzz__session(const u8 *data, size_t size)
{
	static const struct session_options options = { .time = { 0, UINT64_MAX } };
	AUTO_CLOSE int fd = memfd_create("input", MFD_CLOEXEC);
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
	struct source *source;
	struct error err;

	if (file__write_all(fd, data, size))
		abort();
	source = reader__open(path, &err);
	return source ? session__new(source, &options, &err) : NULL;
}

/* libtraceevent leaks a few tokens of a print format that it refuses. */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
	return "leak:libtraceevent.so";
}
