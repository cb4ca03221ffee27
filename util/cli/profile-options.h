// SPDX-License-Identifier: GPL-2.0-or-later
/* The options that shape a histogram of samples. */
#pragma once

#include "util/cli/cli.h"
#include "util/output/profile.h"
#include "util/profile/profile.h"

struct profile_arguments {
	struct profile_options options;
	struct histogram_style style;
	bool order_named;
};

/* A child parser, whose input is a zeroed struct profile_arguments. */
extern const struct argp profile_argp;

/* Applies the defaults that depend on whether the events have call chains. */
void profile_arguments__fit(struct profile_arguments *arguments, const struct evlist *evlist);
