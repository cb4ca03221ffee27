/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tables and views that every export has. kmperf-export(1) describes them. */
#pragma once

#include "util/export/db.h"

#define SCHEMA_VERSION 1
#define VERSION_TABLE "kmperf_schema"

enum table_id {
	TABLE_RECORDINGS,
	TABLE_MACHINES,
	TABLE_EVENTS,
	TABLE_THREADS,
	TABLE_COMMS,
	TABLE_COMM_THREADS,
	TABLE_DSOS,
	TABLE_SYMBOLS,
	TABLE_CALL_PATHS,
	TABLE_SAMPLES,
	TABLE_SWITCHES,
	TABLE_ALLOCATIONS,
	NR_FILLED_TABLES
};

/* Where one recording's rows go. */
struct schema {
	struct db *db;
	struct db_table *tables[NR_FILLED_TABLES];
	u64 machine; /* its id in `machines`, and in `recordings` */
};

/* Creates the tables unless they are there, and adds a machine. A failure is the database's. */
void schema__init(struct schema *schema, struct db *db);
/* Part of that. */
void schema__create_views(struct db *db);
