// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/base/vec.h"

void *vec__grow(void *at, size_t *room, size_t wanted, size_t size)
{
	*room = MAX(wanted, *room + *room / 2 + 4);
	return xreallocarray(at, *room, size);
}
