#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
test_description="a driver's own pool, in generated recordings"
. "$(dirname "$0")/lib.sh"
. "$TESTS/lib-kmem.sh"

# pool <SCRIPT: its report by function, in the file out.
pool() {
	generate && report --pool --by function
}

test_expect_success 'nested calls, and those of other tasks, keep their own sizes' '
	pool <<-END &&
	pid=7 pool_request bytes=100
	pid=8 cpu=1 pool_request bytes=30
	pid=7 pool_request bytes=20
	pid=0 cpu=2 pool_request bytes=2
	pid=0 cpu=3 pool_request bytes=3
	pid=7 pool_alloc ptr=0x1000 site=inner+4
	pid=0 cpu=2 pool_alloc ptr=0x2000 site=idle_two+4
	pid=0 cpu=3 pool_alloc ptr=0x3000 site=idle_three+4
	pid=7 cpu=1 pool_alloc ptr=0x4000 site=outer+4
	pid=8 pool_alloc ptr=0x5000 site=other+4
	END
	rows_are pool function "{inner: 20, outer: 100, other: 30, idle_two: 2, idle_three: 3}"
'

test_expect_success 'a return, an entry or a free without its partner spoils no other call' '
	pool <<-END &&
	pool_alloc ptr=0x1000 site=early+4
	pool_free ptr=0x1000
	pool_request bytes=999 ptr=0x9000 repeat=20
	pool_request bytes=16
	pool_alloc ptr=0x2000 site=kept+4
	pool_request bytes=0
	pool_alloc ptr=0x3000 site=empty+4
	END
	rows_are pool function "{kept: 16, empty: 0}" && json_is out .pool.summary.allocations 2
'

for abi in le64 be32; do
	test_expect_success "$abi: NULL and error pointers are failures" '
		pool <<-END &&
		pool_request bytes=8 repeat=4
		pool_alloc ptr=0 site=refused+4
		pool_alloc ptr=-12 site=refused+4
		pool_alloc ptr=-4095 site=refused+4
		pool_alloc ptr=-4096 site=highest+4
		END
		rows_are pool function "{refused: 3, highest: 0}" failed &&
		rows_are pool function "{refused: 0, highest: 8}"
	'
done
unset abi

test_expect_success 'a pointer that is given at the entry is the one to be freed' '
	pool <<-END &&
	pool_request bytes=64 ptr=0x1000
	pool_alloc ptr=0 site=freed+4
	pool_request bytes=32 ptr=0x2000
	pool_alloc ptr=0 site=holder+4
	pool_free ptr=0x1000
	END
	rows_are pool function "{freed: 0, holder: 32}" &&
	rows_are pool function "{freed: 1, holder: 1}" allocations
'

test_expect_success 'the pool is in each format' '
	for format in text csv folded html prometheus; do
		kmperf kmem report --kallsyms kallsyms --by function --format $format >out &&
		has out holder || return
	done &&
	kmperf kmem report --kallsyms kallsyms --format pprof -o pool.pb.gz &&
	gzip -dc pool.pb.gz | grep -qa holder
'

test_done
