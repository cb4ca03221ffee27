#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
test_description='recordings that perf made on other machines'
. "$(dirname "$0")/lib.sh"
. "$TESTS/lib-kmem.sh"

for machine in x86_64-6.12 x86_64-5.10 s390x-6.1 armv7-6.1 arm64-6.1; do
	test_expect_success SHARED "$machine gives every expected value" '
		kmperf kmem stat --slab --page --caller --format json -i "$CORPUS/$machine/planted.data" \
			--kallsyms "$CORPUS/$machine/kallsyms" >out &&
		json_has out "(.slab, .page) |= (.functions = (.callers | by_function))" \
			"$(cat "$CORPUS/$machine/planted.expected.json")"
	'

	test_expect_success SHARED "$machine: the rows add up to the summaries" '
		json_is out "[(.slab, .page) | . as \$table
			| (\"allocations\", \"bytes_allocated\", \"outstanding_bytes\") as \$key
			| ([.callers[][\$key]] | add) - .summary[\$key]] | unique" "[0]"
	'
done

for form in pipe zstd threads lost overwrite; do
	test_expect_success SHARED "$form.data gives every expected value" '
		kmperf kmem stat --format json -i "$CORPUS/forms/$form.data" >out &&
		json_has out ".slab.functions = {}" "$(cat "$CORPUS/forms/$form.expected.json")"
	'
done

test_done
