/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a recorder does on the commands of --control, and at the end of -D. */
#pragma once

#include "util/record/recorder.h"

/* Switches one event, or all if the name is empty. */
void recorder__switch_events(struct recorder *rec, const char *name, bool on);
/* Obeys what has come. False on `stop`. */
bool recorder__obey(struct recorder *rec);
/* Notes that the events are on, if they are: a quiet stretch is otherwise no part of a recording.
 */
void recorder__mark_time(struct recorder *rec);
