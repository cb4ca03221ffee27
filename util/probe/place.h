/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Between a binary's addresses and the kernel's words for them. */
#pragma once

#include "util/probe/binary.h"

/* Where to put a probe; NULL, with the reason, where none can be. The caller frees it. */
char *place__of_code(struct binary *binary, u64 address, struct error *err);
/* The "@..." with which a probe at `code` reads a static variable. Likewise. */
char *place__of_data(struct binary *binary, u64 code, u64 address, s64 offset, struct error *err);
/* The reverse of place__of_code(), for what follows the ':' if there is one. */
bool place__address(const struct binary *binary, const char *place, u64 *address);
