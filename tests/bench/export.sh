# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# A slab recording into SQLite, where each sample is also a row of its tracepoint, and every other
# one an allocation. perf's own export needs Python and Qt, so the peer only prints the events.
: "${BENCH_ROUNDS:=7000}"
. "$(dirname "$0")/lib.sh"

record_churn --slab
compare "sh -c 'rm -f perf.db && exec kmperf export --sqlite perf.db'" 'perf script -i perf.data'
echo "$(sqlite3 perf.db 'SELECT count(*) FROM samples') $(figures ours)" |
	awk '{ printf "%d samples, %d a second (the aim is 300000)\n", $1, $1 / $2 }'
