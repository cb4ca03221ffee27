/* SPDX-License-Identifier: GPL-2.0-or-later */
/* probe__resolve(), for several definitions with files that are opened once. */
#pragma once

#include "util/probe/points.h"

/* The target's binary; or, for a function that the kernel lacks, the loaded module that has it. */
struct binary *binaries__for_definition(struct binaries *all, const struct probe_target *target,
					const struct probe_definition *def, struct error *err);
/* points__find(), for which finding none is an error. */
int probe__find_points(struct points *points, const struct binary *binary,
		       const struct probe_definition *def, struct error *err);
int probe__resolve_in(struct binaries *all, const struct probe_target *target,
		      const char *definition, struct probe_events *out, struct error *err);
