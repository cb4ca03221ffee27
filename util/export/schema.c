// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/export/schema.h"

#define HOST_PID (-1ULL)

/*
 * Each table begins with `id`. A column is a bigint, unless a type follows its colon. One that
 * has a default after `=` is never written.
 */
static const struct table_plan {
	const char *name;
	const char *columns;
	const char *unknown; /* the values of row 0, which stands for what is not known */
} plans[] = {
	[TABLE_RECORDINGS] = { "recordings", "fingerprint:text file:text hostname:text "
					     "kernel_release:text arch:text "
					     "command_line:text warnings:text start_time end_time "
					     "samples lost_events wall_time" },
	[TABLE_MACHINES] = { "machines", "pid root_dir:text", "0, 'unknown'" },
	[TABLE_EVENTS] = { "selected_events", "name:text", "'unknown'" },
	[TABLE_THREADS] = { "threads", "machine_id process_id pid tid", "0, 0, -1, -1" },
	[TABLE_COMMS] = { "comms", "comm:text c_thread_id c_time exec_flag:boolean",
			  "'unknown', 0, 0, FALSE" },
	[TABLE_COMM_THREADS] = { "comm_threads", "comm_id thread_id" },
	[TABLE_DSOS] = { "dsos", "machine_id short_name:text long_name:text build_id:text",
			 "0, 'unknown', 'unknown', ''" },
	[TABLE_SYMBOLS] = { "symbols", "dso_id sym_start sym_end binding name:text",
			    "0, 0, 0, 0, 'unknown'" },
	[TABLE_CALL_PATHS] = { "call_paths", "parent_id symbol_id ip", "0, 0, 0" },
	[TABLE_SAMPLES] = { "samples", "evsel_id machine_id thread_id comm_id dso_id symbol_id "
				       "sym_offset ip time cpu "
				       "to_dso_id=0 to_symbol_id=0 to_sym_offset=0 to_ip period "
				       "weight transaction_ data_src "
				       "branch_type=0 in_tx:boolean=FALSE call_path_id "
				       "insn_count=0 cyc_count=0 flags=0" },
	[TABLE_SWITCHES] = { "context_switches", "machine_id time cpu thread_out_id comm_out_id "
						 "thread_in_id comm_in_id flags" },
	[TABLE_ALLOCATIONS] = { "allocations", "machine_id allocator:text address size weight "
					       "bytes objects caller_id "
					       "call_path_id thread_id comm_id alloc_time "
					       "free_time free_seen:boolean" },
	{ "branch_types", "name:text" },
	{ "calls",
	  "thread_id comm_id call_path_id call_time return_time branch_count call_id return_id "
	  "parent_call_path_id flags parent_id insn_count cyc_count" },
	{ "ptwrite", "payload exact_ip" },
	{ "cbr", "cbr mhz percent" },
	{ "mwait", "hints extensions" },
	{ "pwre", "cstate subcstate hw" },
	{ "exstop", "exact_ip" },
	{ "pwrx", "deepest_cstate last_cstate wake_reason" },
};

/* Lists the columns that are written, and defines them all. */
static void read_plan(const struct table_plan *plan, struct strlist *written,
		      struct buffer *definitions)
{
	AUTO(strlist__exit) struct strlist words = { 0 };

	strlist__add(written, "id");
	strlist__split(&words, plan->columns, " ");
	vec__for_each(word, &words) {
		char *preset = *word, *type = strsep(&preset, "="), *name = strsep(&type, ":");

		buffer__printf(definitions, ", %s %s", name, type ?: "bigint");
		if (preset)
			buffer__printf(definitions, " DEFAULT %s", preset);
		else
			strlist__add(written, name);
	}
}

static bool has_schema(struct db *db)
{
	AUTO_FREE char *type = db__column_type(db, VERSION_TABLE, "version");
	u64 version = type ? db__number(db, "SELECT version FROM " VERSION_TABLE) : 0;

	if (type && version != SCHEMA_VERSION && !db->failed)
		db->failed = error__set(
			&db->error,
			"its schema has version %llu, and this kmperf writes version %d; "
			"export to a new database",
			version, SCHEMA_VERSION);
	return type;
}

void schema__init(struct schema *schema, struct db *db)
{
	bool is_new = !has_schema(db);

	schema->db = db;
	for (size_t i = 0; i < ARRAY_SIZE(plans); i++) {
		AUTO(strlist__exit) struct strlist written = { 0 };
		AUTO(buffer__exit) struct buffer definitions = { 0 };
		const struct table_plan *plan = &plans[i];

		read_plan(plan, &written, &definitions);
		if (is_new)
			db__run(db, "CREATE TABLE %s (id %s PRIMARY KEY%s)", plan->name,
				db->driver->key_type, buffer__string(&definitions));
		if (is_new && plan->unknown)
			db__run(db, "INSERT INTO %s VALUES (0, %s)", plan->name, plan->unknown);
		if (i < NR_FILLED_TABLES) {
			schema->tables[i] = db__table(db, plan->name, &written);
			schema->tables[i]->last_id =
				db__number(db, "SELECT max(id) FROM %s", plan->name);
		}
	}
	if (is_new) {
		db__run(db, "CREATE TABLE " VERSION_TABLE " AS SELECT %d AS version",
			SCHEMA_VERSION);
		schema__create_views(db);
	}
	schema->machine = db_table__new_id(schema->tables[TABLE_MACHINES]);
	db_table__numbers(schema->tables[TABLE_MACHINES], schema->machine, HOST_PID);
	db_table__text(schema->tables[TABLE_MACHINES], "");
}
