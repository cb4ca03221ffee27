// SPDX-License-Identifier: GPL-2.0-or-later
/* The views, in SQL that both databases take. HEX( stands for the driver's own call. */
#include "util/export/schema.h"

#define JOIN(table, alias, id) " LEFT JOIN " table " " alias " ON " alias ".id = " id
#define TASK_OF(row) JOIN("threads", "t", row ".thread_id") JOIN("comms", "c", row ".comm_id")
#define IPC "round(coalesce(1.0 * insn_count / nullif(cyc_count, 0), 0), 2) AS IPC"
#define TRUTH(column) "CASE " column " WHEN 0 THEN 'False' ELSE 'True' END AS " column
#define OF_SAMPLE(table, columns)                                                                  \
	"id, time, cpu, " columns " FROM " table " JOIN samples USING (id)"

static const struct {
	const char *name;
	const char *select;
} views[] = {
	{ "machines", "id, pid, root_dir, CASE WHEN id = 0 THEN 'unknown' WHEN pid < 0 THEN 'host' "
		      "ELSE 'guest' END AS host_or_guest FROM machines" },
	{ "dsos",
	  "d.id, machine_id, host_or_guest, short_name, long_name, build_id FROM dsos d" JOIN(
		  "machines_view", "m", "machine_id") },
	{ "symbols",
	  "y.id, name, short_name AS dso, dso_id, sym_start, sym_end, "
	  "CASE binding WHEN 0 THEN 'local' WHEN 1 THEN 'global' ELSE 'weak' END AS binding "
	  "FROM symbols y" JOIN("dsos", "d", "dso_id") },
	{ "threads", "t.id, machine_id, host_or_guest, process_id, t.pid, tid FROM threads t" JOIN(
			     "machines_view", "m", "machine_id") },
	{ "comm_threads",
	  "comm_id, comm AS command, thread_id, pid, tid FROM comm_threads l" TASK_OF("l") },
	{ "call_paths",
	  "n.id, HEX(n.ip) AS ip, n.symbol_id, y.name AS symbol, y.dso_id, "
	  "d.short_name AS dso_short_name, n.parent_id, HEX(p.ip) AS parent_ip, "
	  "p.symbol_id AS parent_symbol_id, py.name AS parent_symbol, "
	  "py.dso_id AS parent_dso_id, pd.short_name AS parent_dso_short_name FROM call_paths "
	  "n" JOIN("call_paths", "p", "n.parent_id") JOIN("symbols", "y", "n.symbol_id")
		  JOIN("dsos", "d", "y.dso_id") JOIN("symbols", "py", "p.symbol_id")
			  JOIN("dsos", "pd", "py.dso_id") },
	{ "samples",
	  "s.id, time, cpu, pid, tid, comm AS command, e.name AS event, HEX(ip) AS ip_hex, "
	  "y.name AS symbol, sym_offset, d.short_name AS dso_short_name, HEX(to_ip) AS to_ip_hex, "
	  "ty.name AS to_symbol, to_sym_offset, td.short_name AS to_dso_short_name, "
	  "b.name AS branch_type_name, in_tx, insn_count, cyc_count, " IPC
	  ", flags FROM samples s" TASK_OF("s") JOIN("selected_events", "e", "evsel_id")
		  JOIN("symbols", "y", "symbol_id") JOIN("dsos", "d", "s.dso_id")
			  JOIN("symbols", "ty", "to_symbol_id") JOIN("dsos", "td", "to_dso_id")
				  JOIN("branch_types", "b", "branch_type") },
	{ "context_switches",
	  "s.id, s.machine_id, time, cpu, o.pid AS pid_out, o.tid AS tid_out, "
	  "oc.comm AS comm_out, i.pid AS pid_in, i.tid AS tid_in, ic.comm AS comm_in, "
	  "CASE flags WHEN 0 THEN 'in' WHEN 1 THEN 'out' ELSE 'out preempt' END AS flags "
	  "FROM context_switches s" JOIN("threads", "o", "thread_out_id")
		  JOIN("comms", "oc", "comm_out_id") JOIN("threads", "i", "thread_in_id")
			  JOIN("comms", "ic", "comm_in_id") },
	{ "allocations",
	  "a.id, a.machine_id, hostname, allocator, HEX(address) AS address_hex, size, weight, "
	  "bytes, objects, y.name AS caller, short_name AS dso_short_name, call_path_id, pid, tid, "
	  "comm AS command, alloc_time, free_time, free_seen FROM allocations a" TASK_OF("a")
		  JOIN("recordings", "r", "a.machine_id") JOIN("symbols", "y", "caller_id")
			  JOIN("dsos", "d", "dso_id") },

	/* Those of the tables that stay empty. */
	{ "calls",
	  "k.id, thread_id, pid, tid, comm AS command, call_path_id, HEX(ip) AS ip, symbol_id, "
	  "name AS symbol, call_time, return_time, return_time - call_time AS elapsed_time, "
	  "branch_count, insn_count, cyc_count, " IPC ", call_id, return_id, "
	  "CAST(flags AS text) AS flags, parent_call_path_id, k.parent_id FROM calls k" TASK_OF("k")
		  JOIN("call_paths", "p", "call_path_id") JOIN("symbols", "y", "symbol_id") },
	{ "ptwrite", OF_SAMPLE("ptwrite", "HEX(payload) AS payload_hex, " TRUTH("exact_ip")) },
	{ "cbr", OF_SAMPLE("cbr", "cbr, mhz, percent") },
	{ "mwait",
	  OF_SAMPLE("mwait", "HEX(hints) AS hints_hex, HEX(extensions) AS extensions_hex") },
	{ "pwre", OF_SAMPLE("pwre", "cstate, subcstate, " TRUTH("hw")) },
	{ "exstop", OF_SAMPLE("exstop", TRUTH("exact_ip")) },
	{ "pwrx",
	  OF_SAMPLE("pwrx",
		    "deepest_cstate, last_cstate, CAST(wake_reason AS text) AS wake_reason") },
	{ "power_events",
	  "s.id, s.time, s.cpu, name AS event, cbr, mhz, percent, hints_hex, extensions_hex, "
	  "cstate, subcstate, hw, exact_ip, deepest_cstate, last_cstate, wake_reason FROM samples "
	  "s" JOIN("selected_events", "e", "evsel_id") JOIN("cbr_view", "c",
							    "s.id") JOIN("mwait_view", "m", "s.id")
		  JOIN("pwre_view", "p", "s.id") JOIN("exstop_view", "x", "s.id") JOIN(
			  "pwrx_view", "w",
			  "s.id") " WHERE coalesce(c.id, m.id, p.id, x.id, w.id) IS NOT NULL" },
};

void schema__create_views(struct db *db)
{
	for (size_t i = 0; i < ARRAY_SIZE(views); i++) {
		AUTO_FREE char *select = sql__fill(views[i].select, "HEX(", db->driver->hex_call);

		db__run(db, "CREATE VIEW %s_view AS SELECT %s", views[i].name, select);
	}
}
