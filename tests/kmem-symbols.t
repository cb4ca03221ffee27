#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
test_description='naming addresses'
. "$(dirname "$0")/lib.sh"
. "$TESTS/lib-kmem.sh"

for abi in le64 be64 le32 be32; do
	for maps in mmap mmap2; do
		test_expect_success "$abi, $maps: KASLR moves the kernel and not the modules" '
			slab --kaslr 0x2400000 --maps $maps <<-END &&
			kmalloc ptr=0x1000 bytes=64 site=core+0x10
			kmalloc ptr=0x2000 bytes=32 site=ext4:in_module+0x20
			END
			json_has out ".slab.callers | sort_by(.function)" "[
				{function: \"core\", offset: 16, module: \"kernel\"},
				{function: \"in_module\", offset: 32, module: \"ext4\"}]"
		'
	done
done
abi=le64

test_expect_success 'the address shown is the recorded one' '
	echo "kmalloc ptr=0x1000 site=core+0x10" | slab --kaslr 0x2400000 &&
	json_has out .slab.callers "[{address: \"0xffffffff83400410\", function: \"core\"}]"
'

test_expect_success 'a module loaded during the recording is named from kallsyms' '
	slab <<-END &&
	module name=late mapped=0
	kmalloc ptr=0x1000 site=late:probe+8
	END
	json_has out .slab.callers "[{function: \"probe\", offset: 8, module: \"late\"}]"
'

test_expect_success 'a kallsyms that lacks such a module is said to' '
	json_is out ".warnings | any(test(\"outside the core\"))" false &&
	grep -v late kallsyms >earlier &&
	kmperf kmem stat --caller --format json --kallsyms earlier >out &&
	json_is out "[.slab.callers[].function]" "[null]" &&
	json_is out ".warnings | any(test(\"not in .earlier.*while it was loaded\"))" true
'

test_expect_success 'an address outside every function has no name' '
	slab <<-END &&
	module name=late mapped=0 start=0xffffffffc0100000
	module name=early start=0xffffffffc0200000 len=0x2000
	kmalloc ptr=0x1000 site=late:last+0x1000
	kmalloc ptr=0x2000 site=early:last+0x2000
	kmalloc ptr=0x3000 site=0xffffffff82000010
	kmalloc ptr=0x4000 site=0x1234
	END
	json_is out "[.slab.callers[].function]" "[null, null, null, null]" &&
	kmem_stat --caller &&
	has out "^ 0xffffffff82000010 "
'

test_expect_success 'the running kernel does not name the addresses of another' '
	text=$(awk "\$3 == \"_text\" { print \$1; exit }" /proc/kallsyms) &&
	generate <<-END &&
	kmalloc ptr=0x1000 site=core+0x10
	kmalloc ptr=0x2000 site=0x${text:-0}
	END
	kmperf kmem stat --caller --format json >out &&
	json_is out "[.slab.callers[].function]" "[null, null]" &&
	json_is out ".warnings | any(test(\"--kallsyms\"))" true
'

test_expect_success 'kallsyms may be unsorted, or have CRLF and blank lines' '
	slab <<-END &&
	kmalloc ptr=0x1000 site=a+1
	kmalloc ptr=0x2000 site=m:b+2
	END
	mv out expected &&
	tac kallsyms | sed "s/$/\r\n/" >edited &&
	kmperf kmem stat --caller --format json --kallsyms edited >out &&
	test_cmp expected out
'

test_expect_success 'a kallsyms that is missing or is something else is an error' '
	fails_with 1 "absent" kmperf kmem stat --caller --kallsyms absent &&
	echo "Dear diary" >diary &&
	fails_with 1 "diary" kmperf kmem stat --caller --kallsyms diary
'

test_expect_success 'a kallsyms saved without privilege is explained' '
	sed "s/^[0-9a-f]*/0000000000000000/" kallsyms >zeros &&
	test_might_fail kmperf kmem stat --caller --kallsyms zeros >out 2>&1 &&
	has out "root|kptr_restrict" &&
	lacks out "^ [ab]\+"
'

test_done
