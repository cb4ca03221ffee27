#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
test_description='kmperf record: compression, pipes, crashes and what a recording covers'
. "$(dirname "$0")/lib.sh"
. "$TESTS/lib-record.sh"

# The report in the file out names the code that allocates open files, at least $1 times.
names_callers() {
	json_is out "[.slab.callers[] | select(.function // \"\" | test(\"alloc.*file\")) | .allocations] | add >= $1" true
}

# Reports on $1, where possible with the running kernel's symbols out of reach.
stat_alone() {
	if test_have_prereq NAMESPACES; then
		unshare --mount sh -c "mount --bind /dev/null /proc/kallsyms &&
			kmperf kmem stat --caller --format json -i $1"
	else
		kmperf kmem stat --caller --format json -i "$1"
	fi >out 2>warnings
}

has_allocations() {
	stat_alone "$1" && names_callers 3000 2>/dev/null
}

# kill_recorder FILE [OPTION]: SIGKILL, once the work's samples are in the file.
kill_recorder() {
	local pid status=0

	"$KMPERF_BUILD/kmperf" kmem record --duration 60 -o "$@" &
	pid=$!
	eventually test -e "$1" && sh -c "$OPEN_FILES" 3000 && eventually has_allocations "$1" ||
		status=1
	kill -KILL $pid
	wait $pid
	is "$status $?" "0 137"
}

for z in "" -z; do
	test_expect_success LIVE "a file alone gives every sample and its caller $z" '
		kmperf kmem record $z -o "file$z" sh -c "$OPEN_FILES" 3000 2>err &&
		stat_alone "file$z" && names_callers 3000 &&
		json_is out .samples "$(closing_figure sample)"
	'

	test_expect_success LIVE,PERF "perf reads that file $z" '
		is "$(perf_samples "file$z")" "$(closing_figure sample)" &&
		is "$(perf script -i "file$z" | grep -c kmem:)" "$(closing_figure sample)"
	'

	test_expect_success LIVE "so does a pipe, which the command cannot write to $z" '
		kmperf kmem record $z -o - sh -c "echo noise; $OPEN_FILES" 3000 2>err | stat_alone - &&
		names_callers 3000 && has err "^noise" &&
		json_is out .samples "$(closing_figure sample)"
	'

	test_expect_success LIVE,PERF "perf reads a pipe $z" '
		kmperf record $z -e kmem:kmem_cache_alloc -o - sh -c "$OPEN_FILES" 3000 2>err |
			tee piped | perf script -i - >out &&
		is "$(grep -c "kmem:kmem_cache_alloc: .*call_site" out)" "$(closing_figure sample)" &&
		cat piped | perf report -i - --stdio >out &&
		has out "Event count.*: $(closing_figure sample)$" &&
		kmperf record -o - true | perf report -i - --stats >out &&
		has out "BUILD_ID events"
	'

	test_expect_success LIVE "SIGKILL leaves named callers and a warning $z" '
		kill_recorder "killed$z" $z &&
		stat_alone "killed$z" && names_callers 3000 && has warnings "whole records"
	'
done

test_expect_success LIVE 'compression shrinks the file, and its level is checked' '
	test "$(stat -c %s file-z)" -lt "$(stat -c %s file)" &&
	fails_with 2 "not between 1 and 22" kmperf record -z23 true
'

test_expect_success LIVE 'a fifo takes the pipe form and stays a fifo' '
	mkfifo fifo && { kmperf kmem record -o fifo sh -c "$OPEN_FILES" 3000 & } &&
	stat_alone fifo && wait $! && names_callers 3000 && test -p fifo
'

test_expect_success LIVE 'a closed pipe ends the recording and its command' '
	{ timeout 30 kmperf record -o - sleep 60 2>err; echo $? >status; } | head -c 16 >/dev/null &&
	is "$(cat status)" 0 && lacks err "cannot"
'

test_expect_success LIVE 'a report warns of a per-task recording, and of no other' '
	kmperf kmem record -p $$ true && stat_alone perf.data && has out "per-task" &&
	stat_alone file && lacks out "per-task|CPUs were recorded"
'

test_expect_success TWO_CPUS 'and of one that covers only some CPUs' '
	kmperf kmem record -C 0 taskset -c 0 true && stat_alone perf.data && has out "only 1 of [0-9]+ CPUs"
'

test_done
