// SPDX-License-Identifier: GPL-2.0-or-later
#define NAMED(what) twin_##what
#include "leaker.h"
