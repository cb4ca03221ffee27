/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What --list-words prints for the shells' completion: a line `WORD;VALUE;CHOICES;HELP` for each
 * word that a command takes. VALUE is the name of an option's value, in brackets if it may be left
 * out. CHOICES are what the option's help lists after "of: ". A word that --help hides has no HELP.
 */
#pragma once

#include "util/cli/command.h"

#include <argp.h>

#define LIST_WORDS "list-words"

void words__of_commands(const struct command *table, FILE *out);
/* The options of the parser and its children, and the lower-case words of its usage line. */
void words__of_parser(const struct argp *argp, FILE *out);
