/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a probe records at one point. */
#pragma once

#include "util/probe/points.h"

/* Whether it has $argN, which only a function that was called has. */
bool arguments__need_call(const struct probe_definition *def);
bool arguments__need_variables(const struct probe_definition *def);
/* Refuses what cannot work at any point. */
int arguments__check(const struct probe_definition *def, struct error *err);
/* Appends "NAME=FETCH:TYPE" to `args` for one argument; for $params and $vars, for each that can be
 * read. */
int arguments__add(struct strlist *args, struct binary *binary, struct point *point,
		   const struct probe_arg *arg, struct error *err);
