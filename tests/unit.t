#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
test_description='the cmocka programs of tests/unit'
. "$(dirname "$0")/lib.sh"

for source in "$TESTS"/unit/*.c; do
	unit=$(basename "$source" .c)
	test_expect_success "unit/$unit" '
		"$KMPERF_OBJECTS/tests/unit/$unit"
	'
done

test_done
