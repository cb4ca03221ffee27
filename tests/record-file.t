#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
test_description='kmperf record: the output file, and a disk that fills'
. "$(dirname "$0")/lib.sh"
. "$TESTS/lib-record.sh"

test_expect_success LIVE 'the file is private, and the one before it is kept' '
	echo before >perf.data &&
	(umask 0 && kmperf record true) &&
	is "$(stat -c %a perf.data) $(head -c 8 perf.data | fold -w1 | LC_ALL=C sort | tr -d "\n")" "600 2EEFILPR" &&
	is "$(cat perf.data.old)" before
'

test_expect_success LIVE 'a failure to start changes no file' '
	mkdir keep && echo new >keep/x && echo old >keep/x.old &&
	fails_with 1 "cannot run .no-such-command" kmperf record -o keep/x no-such-command &&
	fails_with 1 "no tracepoint .kmem:nope" kmperf record -o keep/x -e kmem:nope true &&
	fails_with 1 "rejects the filter" kmperf record -o keep/x -e kmem:kfree --filter "no > 1" true &&
	(ulimit -f 1 && fails_with 1 "File too large" kmperf record -o keep/x touch keep/ran) &&
	is "$(ls -A keep | xargs) $(cat keep/* | xargs)" "x x.old new old"
'

test_expect_success LIVE 'what cannot hold a recording is refused and left alone' '
	mkdir odd odd/folder odd/y.old && echo y >odd/y && ln -s none odd/link &&
	fails_with 1 "is a folder" kmperf record -o odd/folder touch odd/ran &&
	fails_with 1 "leads nowhere" kmperf record -o odd/link touch odd/ran &&
	fails_with 1 "cannot keep" kmperf record -o odd/y touch odd/ran &&
	fails_with 1 "cannot create .odd/no/x" kmperf record -o odd/no/x touch odd/ran &&
	is "$(ls -A odd | xargs)" "folder link y y.old"
'

if test_have_prereq LIVE && mknod null c 1 3 && : >null; then
	test_set_prereq DEVICES
fi 2>/dev/null

test_expect_success DEVICES 'a device is written in place' '
	kmperf record -o null true &&
	test -c null && test ! -e null.old
'

test_expect_success LIVE 'a symbolic link leads to the new recording' '
	echo before >target && ln -s target link &&
	kmperf record -o link true &&
	test -L link && is "$(cat target.old)" before && has target "PERFILE2|2ELIFREP"
'

cut_short_is_readable() {
	local samples

	samples=$(closing_figure sample) &&
		test "$samples" -gt 1000 &&
		kmperf kmem stat -i "$1" --format json >out &&
		json_is out "[.samples, .lost_events]" "[$samples, $(closing_figure lost)]" &&
		if test_have_prereq PERF; then
			is "$(perf_samples "$1")" "$samples" &&
				{ [ "$2" = compressed ] || perf kmem -i "$1" stat; }
		fi
}

test_expect_success NAMESPACES 'a full disk ends the recording with an error and a readable file' '
	mkdir small &&
	fails_with 1 "No space left on device; it is readable" unshare --mount sh -c "
		mount -t tmpfs -o size=4m none small &&
		kmperf kmem record -o small/x sh -c \"\$OPEN_FILES\" 10000000
		status=\$?; cp small/x full.data; exit \$status" &&
	cut_short_is_readable full.data
'

test_expect_success LIVE 'so does the limit on file size' '
	(ulimit -f 4000 && fails_with 1 "File too large; it is readable" \
		kmperf kmem record -o limit.data sh -c "$OPEN_FILES" 10000000) &&
	cut_short_is_readable limit.data
'

test_expect_success LIVE 'a compressed file is cut back to whole records too' '
	(ulimit -f 4000 && fails_with 1 "File too large; it is readable" \
		kmperf kmem record -z -o packed.data sh -c "$OPEN_FILES" 10000000) &&
	cut_short_is_readable packed.data compressed
'

test_done
