// SPDX-License-Identifier: GPL-2.0-or-later
/* The text of a tracepoint's payload: by its print format where that is safe, or else raw. */
#pragma once

#include "util/base/buffer.h"
#include "util/event/env.h"

/* The function that holds a kernel address, or NULL. Moves the address to its start. */
typedef const char *trace_namer(void *ctx, u64 *address);

struct trace_printer;

/* `tracing` must outlive the printer, as must each format that is printed. */
struct trace_printer *trace_printer__new(const struct tracing *tracing, bool swap,
					 trace_namer *namer, void *ctx);
void trace_printer__delete(struct trace_printer *printer);
DEFINE_AUTO(struct trace_printer, trace_printer__delete)

/* Appends the text, which may hold any byte. Returns false if the fields are shown raw. */
bool trace_printer__spell(struct trace_printer *printer, const struct format *format,
			  const u8 *payload, u32 size, struct buffer *out);
