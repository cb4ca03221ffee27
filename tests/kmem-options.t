#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
test_description='the options, sort keys and configuration of perf kmem'
. "$(dirname "$0")/lib.sh"
. "$TESTS/lib-kmem.sh"

# Each sort key gives another order.
test_expect_success 'setup' '
	generate <<-END
	time=1.1 kmalloc ptr=0x3000 site=a req=10 bytes=1000
	time=1.2 kmalloc ptr=0x1000 site=b req=10 bytes=10
	cpu=1 kfree ptr=0x1000
	kmalloc ptr=0x1000 site=b req=10 bytes=10
	kfree ptr=0x1000
	kmalloc ptr=0x1000 site=b req=10 bytes=10
	time=1.3 kmalloc ptr=0x2000 site=c req=1000 bytes=2000
	cpu=1 kfree ptr=0x2000
	kmalloc ptr=0x2000 site=c req=1000 bytes=2000
	cpu=1 kfree ptr=0x2000

	mm_page_alloc pfn=48 stack=p order=3 migratetype=1 gfp=0x20
	mm_page_alloc pfn=16 stack=q order=0 migratetype=2 gfp=0x40
	mm_page_free pfn=16
	mm_page_alloc pfn=16 stack=q order=0 migratetype=2 gfp=0x40
	mm_page_free pfn=16
	mm_page_alloc pfn=16 stack=q order=0 migratetype=2 gfp=0x40
	mm_page_alloc pfn=32 stack=r order=4 migratetype=0 gfp=0x80000040
	mm_page_free pfn=32 order=4
	mm_page_alloc pfn=32 stack=r order=4 migratetype=0 gfp=0x80000040
	mm_page_free pfn=32 order=4
	END
'

callers() { cells "^ Callsite" 1 | sed 's/+0//g'; }
pointers() { cells "^ Alloc Ptr" 1; }
page_callers() { cells "^ +(Total|Live) alloc" 6; }
pfns() { cells "^ PFN" 1; }

while IFS=: read -r options table expected; do
	test_expect_success "$options: $table $expected" '
		kmem_stat $options &&
		is "$($table)" "$expected"
	'
done <<EOF
--caller:callers:a c b
--caller -s callsite:callers:c b a
--caller -s bytes:callers:c a b
--caller -s hit:callers:b c a
--caller -s pingpong:callers:c b a
--caller --sort=frag:callers:a c b
--alloc:pointers:0x3000 0x2000 0x1000
--alloc -s ptr:pointers:0x3000 0x2000 0x1000
--alloc -s hit,bytes:pointers:0x1000 0x2000 0x3000
--page --caller:page_callers:r p q
--page --caller -s callsite:page_callers:r q p
--page --caller -s hit:page_callers:q r p
--page --caller -s order:page_callers:r p q
--page --caller -s migtype:page_callers:q p r
--page --caller -s gfp:page_callers:r q p
--page --caller --live:page_callers:p q
--page --alloc:pfns:32 48 16
--page --alloc -s page:pfns:48 32 16
--page --alloc --live:pfns:48 16
--caller -l 2:callers:a c ...
--caller --line=3:callers:a c b
--page --caller -l 1:page_callers:r ...
--caller -l 1 --alloc -l 2:callers:a ...
--caller -l 1 --alloc -l 2:pointers:0x3000 0x2000 ...
--caller --alloc -l 1:callers:a ...
--caller -l 1 --alloc:pointers:0x3000 ...
-l 1 --caller:callers:a ...
--caller -s bytes --alloc -s hit:callers:c a b
--caller -s bytes --alloc -s hit:pointers:0x1000 0x2000 0x3000
--caller --alloc -s hit:callers:b c a
-s hit --caller:callers:b c a
--caller --slab -s bytes --page -s hit:callers:c a b
--caller --slab -s bytes --page -s hit:page_callers:q r p
--caller --raw-ip -l 1:callers:0xffffffff81000400 ...
--caller --time 1.15,1.25:callers:b
--caller --time 1.25,:callers:c
--caller --time ,1.15:callers:a
--caller -f -v:callers:a c b
EOF

test_expect_success 'options mean the same before and after the verb' '
	kmem_stat --slab --page --caller -s hit -l 2 --alloc -l 1 &&
	kmperf kmem --kallsyms kallsyms --slab --page --caller -s hit -l 2 --alloc -l 1 stat >before &&
	kmperf kmem --slab --page --caller stat -s hit -l 2 --alloc -l 1 --kallsyms kallsyms >around &&
	test_cmp out before &&
	test_cmp out around
'

test_expect_success 'with no table flag, only the slab summary is printed' '
	kmem_stat &&
	has out "^SUMMARY \(SLAB allocator\)" &&
	lacks out "Callsite|Alloc Ptr|page allocator"
'

test_expect_success '-i names the input, and "-" is standard input' '
	kmem_stat --caller &&
	mv out expected &&
	cp perf.data other.data &&
	kmem_stat --caller --input other.data &&
	test_cmp expected out &&
	echo "kmalloc ptr=0x1000 bytes=77" | mkdata --container pipe | kmem_stat -i - &&
	has out "^Total bytes allocated: 77$"
'

test_expect_success '--time filters before pairing' '
	kmem_stat --time 1.2000005,1.25 --format json &&
	summary_has slab "{allocations: 2, frees: 1, unmatched_frees: 1}"
'

test_expect_success 'sorting and limits apply to JSON, and leave its summary whole' '
	kmem_stat --caller -s hit -l 2 --alloc -l 1 --format json &&
	json_is out "[.slab.callers[].function]" "[\"b\", \"c\"]" &&
	json_has out .slab.allocs "[{bytes_allocated: 30}]" &&
	summary_has slab "{allocations: 6}"
'

while read -r word options; do
	test_expect_success "$options is a misuse" '
		fails_with 2 "$word" kmperf kmem stat $options &&
		test_must_be_empty out
	'
done <<EOF
nosuch --caller -s hit,nosuch
order --slab --caller -s order
frag --page --caller -s frag
many -l many
1x -l 1x
yaml --format yaml
soon --time soon
time --time 2,1
EOF

test_expect_success 'kmem.default in ~/.perfconfig picks the allocator, unless an option does' '
	test_when_finished "rm .perfconfig" &&
	printf "# mine\n[colors]\n\ttop = red\n[kmem]\n\tdefault = page\n" >.perfconfig &&
	kmem_stat &&
	has out "page allocator" &&
	lacks out SLAB &&
	kmem_stat --slab &&
	has out SLAB &&
	lacks out "page allocator"
'

test_expect_success 'PERF_CONFIG replaces ~/.perfconfig' '
	test_when_finished "rm .perfconfig" &&
	printf "[kmem]\ndefault = slab\n" >.perfconfig &&
	printf "[kmem]\r\ndefault = page\r\n" >config &&
	PERF_CONFIG=config kmem_stat &&
	has out "page allocator" &&
	lacks out SLAB
'

test_expect_success 'a bad kmem.default is named' '
	printf "[kmem]\ndefault = heap\n" >config &&
	test_might_fail env PERF_CONFIG=config kmperf kmem stat 2>err &&
	has err heap
'

test_done
