# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Every event of a slab recording, as text.
: "${BENCH_ROUNDS:=3000}"
. "$(dirname "$0")/lib.sh"

record_churn --slab
compare 'kmperf script -i perf.data' 'perf script -i perf.data'
wc -l ours.out peer.out | sed '$d; s/ours.out/lines from kmperf/; s/peer.out/lines from perf/'
