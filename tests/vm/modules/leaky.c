// SPDX-License-Identifier: GPL-2.0-or-later
#define NAMED(what) leaky_##what
#include "leaker.h"
