// SPDX-License-Identifier: GPL-2.0-or-later
/* Running a recording for a person: its progress, its closing line and its exit status. */
#pragma once

#include "util/cli/record-options.h"

/* Records, prints any error, and returns the exit status. */
int record__run(struct record_options *options);
