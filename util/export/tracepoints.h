/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A table for each tracepoint, with its fields as columns. */
#pragma once

#include "util/event/sample.h"
#include "util/export/db.h"

/* A zeroed one is empty. */
struct tracepoint_rows {
	VEC(struct db_table *) tables; /* by evsel; NULL for one that has no fields */
};

/* Creates the tables and columns that the database lacks. */
void tracepoint_rows__init(struct tracepoint_rows *rows, struct db *db,
			   const struct evlist *events);
void tracepoint_rows__exit(struct tracepoint_rows *rows);
void tracepoint_rows__add(const struct tracepoint_rows *rows, u64 sample_id,
			  const struct sample *sample);
