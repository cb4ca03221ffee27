// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/cli/books.h"

#include "util/kmem/analysis.h"

#include <sys/stat.h>

static struct session *reopen(void *options, struct error *err)
{
	return input__open(options, err);
}

static struct books *open_recording(struct input_options *options, u64 asked, struct error *err)
{
	struct session *session = input__open(options, err);
	struct analysis *analysis = session ? analysis__new(session, asked, 0, err) : NULL;

	if (!analysis)
		return NULL;
	analysis->reopen = reopen;
	analysis->reopen_ctx = options;
	analysis->with_ages = true;
	return &analysis->books;
}

struct books *books__open(struct input_options *options, u64 asked, struct error *err)
{
	const char *path = input__path(options);
	struct stream *in;
	struct stat st;

	/* A recording may have to be read twice, which a pipe does not allow. */
	if (!strcmp(path, "-") || (!stat(path, &st) && S_ISFIFO(st.st_mode))) {
		in = stream__open(path, err);
		if (!in || input__keep(options, in, err))
			return NULL;
	}
	return open_recording(options, asked, err);
}
