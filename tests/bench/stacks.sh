# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Rows by stack, from a recording with stacks, beside perf script on the same file.
: "${BENCH_ROUNDS:=6000}" "${BENCH_REPEATS:=3}"
. "$(dirname "$0")/lib.sh"

record_churn --slab --page -g
compare 'kmperf kmem report --by stack -i perf.data' 'perf script -i perf.data'
command time -f '%U %S' -o used kmperf kmem report --by stack --format json -i perf.data >out 2>err
awk -v events="$(jq .samples out)" '{ printf "%.1f M events a second of CPU time\n", events / ($1 + $2) / 1e6 }' used
