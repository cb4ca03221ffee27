// SPDX-License-Identifier: GPL-2.0-or-later
/* The fields of a tracepoint's payload, read with their bounds checked. */
#pragma once

#include "util/event/format.h"

/* Fields beyond these are not shown. */
#define MAX_SHOWN_FIELDS 256

static inline bool field__is_located(const struct field *field)
{
	return field->kind == FIELD_DATA_LOC || field->kind == FIELD_REL_LOC;
}

/* The field's data, wherever that lies; overrun if it is not within the payload. */
struct cursor payload__bytes(struct cursor payload, const struct field *field);
/* Takes an unsigned integer of 1, 2, 4 or 8 bytes. */
u64 payload__integer(struct cursor *bytes, u32 size);
