/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Registers as the kernel's probes call them, by ELF machine. */
#pragma once

#include "util/base/types.h"

#include <gelf.h>

/* "%di" for a DWARF number; NULL for one that a probe cannot read. The caller frees it. */
char *register__name(const GElf_Ehdr *header, u64 number);
/* Where a function finds its nth word-sized argument, from 1, at its entry; or NULL. Likewise. */
char *register__of_argument(const GElf_Ehdr *header, bool in_kernel, u64 n);
