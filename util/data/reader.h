// SPDX-License-Identifier: GPL-2.0-or-later
/* A perf.data of any form as a source. */
#pragma once

#include "util/event/source.h"

/* A file, a directory of `perf record --threads`, or "-" for standard input. */
struct source *reader__open(const char *path, struct error *err);
/* The same, where messages should call the input by another name than its path. */
struct source *reader__open_as(const char *path, const char *name, struct error *err);
