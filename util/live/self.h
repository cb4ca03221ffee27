// SPDX-License-Identifier: GPL-2.0-or-later
/* Keeping the recorder's own allocations out of its recording. */
#pragma once

#include "util/live/event-spec.h"

/*
 * Narrows the filter of each allocation event so that it drops what the calling
 * thread allocates, but not what an interrupt that lands on it does.
 */
int self__exclude(struct event_specs *specs, struct error *err);
