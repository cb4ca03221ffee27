// SPDX-License-Identifier: GPL-2.0-or-later
/* The names of C++ and Rust functions as their programmers wrote them. */
#pragma once

/* Without parameters, as in perf; a suffix from '@' on is kept. Any other name is copied. The
 * caller frees it. */
char *demangle(const char *name);
