# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# The caller table of a large slab recording.
. "$(dirname "$0")/lib.sh"

record_churn --slab
compare 'kmperf kmem stat --caller -i perf.data' 'dd if=perf.data of=/dev/null bs=256K'
compare 'kmperf kmem stat --caller -i perf.data' 'perf kmem --caller -i perf.data stat'

# Both did the same work; the manual lists the reasons for small differences.
grep '^Total bytes allocated' ours.out peer.out | sed 's/^ours.out:/kmperf: /; s/^peer.out:/perf:   /'
