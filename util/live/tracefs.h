// SPDX-License-Identifier: GPL-2.0-or-later
/* The running kernel's tracepoints. tracefs is mounted if it is missing and we may. */
#pragma once

#include "util/base/error.h"
#include "util/data/write-feature.h"

/* Appends, sorted, the "system:event" names that match the two globs. None is no error. */
int tracepoints__match(const char *system, const char *event, struct strlist *names,
		       struct error *err);
/* Reads the id and the format text of "system:event". The caller frees the text. */
int tracepoints__describe(const char *name, u64 *id, char **format, struct error *err);
int tracepoints__read_texts(struct tracing_texts *texts, struct error *err);
