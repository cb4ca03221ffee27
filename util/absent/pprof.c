// SPDX-License-Identifier: GPL-2.0-or-later
/* In a build with NO_PPROF, this takes the place of the encoder. */
#include "util/output/output.h"

const bool output__has_pprof = false;

void output__pprof(FILE *out UNUSED, const struct report *report UNUSED,
		   const struct text_style *style UNUSED)
{
}
