// SPDX-License-Identifier: GPL-2.0-or-later
/* A payload as "name=value" for each field. It is safe for any format and payload. */
#pragma once

#include "util/base/buffer.h"
#include "util/event/flags.h"

struct raw_fields {
	const struct format *format;
	VEC(struct flag_names) flags; /* for each field that is shown */
};

void raw_fields__init(struct raw_fields *raw, const struct format *format);
void raw_fields__exit(struct raw_fields *raw);
/* A field that lies outside the payload reads "?". */
void raw_fields__spell(const struct raw_fields *raw, struct cursor payload, struct buffer *out);
