#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
test_description='kmperf list'
. "$(dirname "$0")/lib.sh"
. "$TESTS/lib-record.sh"

test_expect_success 'a kind lists its events alone, with their aliases' '
	kmperf list sw >out &&
	has out "^  page-faults OR faults {30}\[Software event\]$" &&
	lacks out "Hardware|Tracepoint"
'

test_expect_success LIVE 'a glob matches whole names, and a word any part' '
	is "$(kmperf list "kmem:kfre?" "c?" | awk "{ print \$1 }" | xargs)" "kmem:kfree context-switches" &&
	kmperf list cache_alloc >out && has out "kmem:kmem_cache_alloc +\[Tracepoint event\]"
'

test_expect_success LIVE 'no match is said' '
	fails_with 0 "no such event" kmperf list no-such-thing && test ! -s out
'

test_expect_success LIVE,PERF 'tracepoints read as in perf' '
	kmperf list "kmem:*" >ours && perf list "kmem:*" | grep kmem: >theirs && test_cmp theirs ours
'

test_done
