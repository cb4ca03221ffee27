/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Parameters by name from the running kernel's BTF, for functions that have no DWARF. */
#pragma once

#include "util/probe/value.h"

/* As variables__names() and variables__locate(). */
int btf_parameters__names(struct binary *binary, const struct point *point, struct strlist *names,
			  struct error *err);
int btf_parameters__locate(struct binary *binary, const struct point *point, const char *name,
			   struct value *value, struct error *err);
void binary__close_btf(struct binary *binary);
