#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
test_description='kmperf report on real recordings'
. "$(dirname "$0")/lib.sh"

PUBLIC=$KMPERF_SHARED/public
FORMS=$CORPUS/forms
[ ! -f "$PUBLIC/samples.tsv" ] || test_set_prereq PUBLIC

samples() {
	kmperf report --stats -i "$1" </dev/null | awk '/SAMPLE events/ && !n++ { print $3 }'
}

test_expect_success PUBLIC 'every public recording gives its count of samples, and a histogram' '
	tail -n +2 "$PUBLIC/samples.tsv" | cut -f 1,2 >expected &&
	while read -r file _; do
		kmperf report -q --header -i "$PUBLIC/$file" </dev/null >out || echo "$file fails"
		printf "%s\t%s\n" "$file" "$(samples "$PUBLIC/$file")"
	done <expected >actual &&
	test -s expected &&
	test_cmp expected actual
'

test_expect_success SHARED 'a killed recording is counted without formats' '
	is "$(samples "$FORMS/killed.data")" "$(jq .samples "$FORMS/killed.expected.json")"
'

test_expect_success SHARED 'the histogram is that of perf' '
	kmperf report -n --sort sym --no-children -g none --kallsyms "$FORMS/kallsyms" \
		-i "$FORMS/switches.data" >out &&
	grep % "$FORMS/switches.report.txt" | sort >expected &&
	grep % out | sort >actual &&
	test_cmp expected actual
'

test_done
