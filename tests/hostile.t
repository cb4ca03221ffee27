#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
test_description='costly recordings give a result or an error within 1 GB'
. "$(dirname "$0")/lib.sh"

# Sanitizers reserve more address space than that, and so run without the limit.
limit=1000000
grep -qa __asan_init "$(command -v kmperf)" && limit=unlimited

limited() {
	(ulimit -v $limit && kmperf "$@")
}

hostile() {
	echo 'kmalloc ptr=0x1000' | mkdata --container pipe |
		"$PYTHON" "$TESTS/hostile.py" "$1" >perf.data
}

# allocations N: both commands see N.
allocations() {
	limited kmem stat --caller --format json >out 2>err &&
		json_is out .slab.summary.allocations "$1" &&
		limited script -F tid,ip,sym >out 2>err && is "$(wc -l <out)" "$1"
}

while read -r kind count; do
	test_expect_success "$kind" 'hostile $kind && allocations $count'
done <<END
tiny 1
rounds 1
descending 300001
modules 2
forks 2
END

test_expect_success 'a huge count costs one record, with a warning' '
	hostile huge_count && allocations 1 && has err "offset [0-9]+: 1 damaged record"
'

test_expect_success 'a zstd bomb is refused' '
	hostile bomb &&
	fails_with 1 "offset [0-9]+: .* expands more than" limited kmem stat &&
	fails_with 1 "offset [0-9]+: .* expands more than" limited script
'

test_done
