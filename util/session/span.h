/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The time that every ring of an overwritten recording still covers. */
#pragma once

#include "util/session/session.h"

bool session__was_overwritten(const struct session *session);
/* Runs the session. */
int session__find_common_start(struct session *session, u64 *start, struct error *err);
