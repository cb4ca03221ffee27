#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
test_description='commands, help and exit status'
. "$(dirname "$0")/lib.sh"

# on_terminal COMMAND: runs it with a terminal as its output, and keeps what it shows in out.
on_terminal() {
	TERM=xterm script -qec "$1" /dev/null >out
}

test_expect_success '--version prints the version' '
	kmperf --version >out &&
	has out "^kmperf .*[0-9]+\.[0-9]+\.[0-9]+"
'

for help in help --help -h; do
	test_expect_success "'kmperf $help' lists the commands" '
		kmperf $help >out 2>err &&
		has out "^ +kmem " &&
		has out "^ +record " &&
		test_must_be_empty err
	'
done

while read -r option command; do
	test_expect_success "'kmperf $command' describes $option" '
		kmperf $command >out 2>err &&
		has out "$option" &&
		test_must_be_empty err
	'
done <<EOF
--duration record --help
--duration help record
stat kmem --help
stat help kmem
--caller kmem stat --help
--duration kmem record --help
EOF

test_expect_success 'no command is a misuse, and shows the commands' '
	test_expect_code 2 kmperf >out 2>&1 &&
	has out kmem
'

test_expect_success 'a mistyped command gets a suggestion' '
	fails_with 2 "record" kmperf recrod &&
	test_must_be_empty out &&
	fails_with 2 "kmem" kmperf kmme &&
	fails_with 2 "kmem" kmperf help kmme
'

test_expect_success '"stat" points to "kmem stat"' '
	fails_with 2 "kmem stat" kmperf stat
'

test_expect_success 'unknown options and verbs are misuses' '
	fails_with 2 "no-such" kmperf --no-such &&
	fails_with 2 "no-such" kmperf kmem stat --no-such &&
	fails_with 2 "no-such" kmperf kmem no-such &&
	fails_with 2 "surplus" kmperf kmem stat surplus &&
	test_expect_code 2 kmperf kmem
'

test_expect_success 'output that cannot be written is a failure' '
	echo "kmalloc ptr=0x1000" | mkdata >perf.data &&
	test_expect_code 1 kmperf --version >/dev/full &&
	test_expect_code 1 kmperf kmem stat >/dev/full 2>err &&
	has err "No space left"
'

test_expect_success 'a pipe gets no pager and no colour' '
	TERM=xterm PAGER="sed s/^/paged:/" kmperf kmem stat --caller >out 2>&1 &&
	has out "^SUMMARY" &&
	lacks out "$(printf "\033")"
'

test_expect_success 'a terminal gets the pager' '
	PAGER="sed s/^/paged:/" on_terminal "kmperf kmem stat --caller" &&
	has out "^paged:.*SUMMARY"
'

test_expect_success 'NO_COLOR is honoured on a terminal' '
	NO_COLOR=1 on_terminal "kmperf kmem stat --caller; kmperf help; kmperf recrod; true" &&
	has out "SUMMARY" &&
	lacks out "$(printf "\033")"
'

test_done
