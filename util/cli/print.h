// SPDX-License-Identifier: GPL-2.0-or-later
/* --format, and sending a report to standard output. */
#pragma once

#include "util/cli/cli.h"
#include "util/output/output.h"

struct print_options {
	enum output_format format;
	struct text_style style;
};

/* A child parser, whose input is a zeroed struct print_options. */
extern const struct argp print_argp;

/*
 * `text` lays out the text format. Every format carries all the warnings;
 * when the report does not go to a terminal, `urgent` goes to standard error too.
 */
void print__report(const struct print_options *options, const struct report *report,
		   void (*text)(FILE *, const struct report *, const struct text_style *),
		   const struct strlist *urgent);
