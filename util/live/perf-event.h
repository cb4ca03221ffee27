// SPDX-License-Identifier: GPL-2.0-or-later
/* The perf_event_open system call: its limits, and what its refusals mean. */
#pragma once

#include "util/base/error.h"
#include "util/event/record.h"

/* `tid` or `cpu` may be -1 for any. Returns a descriptor, or -1 with errno set. */
int perf_event__open(const struct perf_event_attr *attr, pid_t tid, int cpu);
/* Says why that call just failed, from errno, and what would help. Returns -1. */
int perf_event__explain(const char *name, const struct perf_event_attr *attr, pid_t tid,
			struct error *err);
/* Raises the limits on descriptors and locked memory as far as this process may. */
void perf_event__raise_limits(void);
/* The value of the sysctl kernel.perf_event_NAME, or `otherwise`. */
long perf_event__sysctl(const char *name, long otherwise);
