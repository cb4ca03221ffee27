#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
test_description='the text layout of perf kmem, CSV, and names that are not plain'
. "$(dirname "$0")/lib.sh"
. "$TESTS/lib-kmem.sh"

rule=$(printf '%105s' '' | tr ' ' -)

# has_lines <EXPECTED: out has these lines, in this order.
has_lines() {
	cat >expected && grep -Fx -f expected out >actual
	test_cmp expected actual
}

# csv_column NAME: that column of out, as a JSON array in the file column.
csv_column() {
	"$PYTHON" -c '
import csv, json, sys
rows = csv.DictReader(open("out", errors="replace", newline=""), strict=True)
json.dump([row[sys.argv[1]] for row in rows], sys.stdout)' "$1" >column
}

test_expect_success 'slab tables and summary keep the layout of perf' '
	generate --node 0-1 --node 2-3 <<-END &&
	kmalloc ptr=0xffff888000001000 req=300 bytes=512 site=open_file+0x2f node=1
	cpu=1 kfree ptr=0xffff888000001000
	kmalloc ptr=0xffff888000001000 req=301 bytes=512 site=open_file+0x2f
	END
	kmem_stat --caller --alloc &&
	test_must_be_empty err &&
	has_lines <<-END
	$rule
	 Callsite                           | Total_alloc/Per | Total_req/Per   | Hit      | Ping-pong | Frag
	$rule
	 open_file+2f                       |      1024/512   |       601/300   |        2 |         1 | 41.309%
	$rule
	$rule
	 Alloc Ptr                          | Total_alloc/Per | Total_req/Per   | Hit      | Ping-pong | Frag
	$rule
	 0xffff888000001000                 |      1024/512   |       601/300   |        2 |         1 | 41.309%
	$rule
	SUMMARY (SLAB allocator)
	========================
	Total bytes requested: 601
	Total bytes allocated: 1024
	Total bytes freed:     512
	Net total bytes allocated: 512
	Total bytes wasted on internal fragmentation: 423
	Internal fragmentation: 41.308594%
	Cross CPU allocations: 1/2
	END
'

test_expect_success 'our own figures follow those of perf' '
	sed "1,/^Cross CPU/d" out >further &&
	has further "[Oo]utstanding.* 512" &&
	has further "[Pp]eak.* 512"
'

test_expect_success PERF 'perf prints the same tables' '
	kmem_stat --caller --alloc --raw-ip &&
	perf kmem --caller --alloc --raw-ip stat | grep -E "^(Total|Net|Internal| .*\|)" | has_lines
'

test_expect_success 'no allocation gives no NaN' '
	echo "kfree ptr=0x1000" | generate &&
	kmem_stat --caller &&
	has out "^Internal fragmentation: 0.000000%" &&
	lacks out "^Net total"
'

test_expect_success 'page tables and summary keep the layout of perf' '
	generate <<-END &&
	set gfp=GFP_KERNEL|__GFP_ZERO
	mm_page_alloc pfn=512 order=2 stack=__alloc_pages,reader+0x10
	mm_page_alloc pfn=600 order=0 stack=__alloc_pages,writer+0x10
	mm_page_free pfn=600
	mm_page_free pfn=700 order=1
	END
	kmem_stat --page --caller --alloc &&
	has_lines <<-END
	# GFP flags
	# 00000dc0: K|Z: GFP_KERNEL|__GFP_ZERO
	 Total alloc (KB) | Hits      | Order | Mig.type | GFP flags | Callsite
	               16 |         1 |     2 | UNMOVABL | K|Z       | reader
	                4 |         1 |     0 | UNMOVABL | K|Z       | writer
	 PFN              | Total alloc (KB) | Hits      | Order | Mig.type | GFP flags | Callsite
	              512 |               16 |         1 |     2 | UNMOVABL | K|Z       | reader
	              600 |                4 |         1 |     0 | UNMOVABL | K|Z       | writer
	SUMMARY (page allocator)
	Total allocation requests     :                2   [               20 KB ]
	Total free requests           :                2   [               12 KB ]
	Total alloc+freed requests    :                1   [                4 KB ]
	Total alloc-only requests     :                1   [               16 KB ]
	Total free-only requests      :                1   [                8 KB ]
	Total allocation failures     :                0   [                0 KB ]
	Order     Unmovable   Reclaimable       Movable      Reserved  CMA/Isolated
	    0             1             .             .             .             .
	    1             .             .             .             .             .
	    2             1             .             .             .             .
	END
'

test_expect_success '--live leaves freed blocks out of the table and the matrix' '
	kmem_stat --page --caller --live &&
	is "$(cells "Live alloc" 6)" reader &&
	has out "^ +0( +\.){5}$"
'

test_expect_success 'a failure is not an alloc-only request' '
	generate <<-END &&
	mm_page_alloc pfn=8
	mm_page_alloc pfn=none order=4
	END
	kmem_stat --page &&
	has out "^Total alloc-only requests +: +1 +\[ +4 KB" &&
	has out "^Total allocation failures +: +1 +\[ +64 KB"
'

test_expect_success 'a pfn that is allocated again takes the new order and flags' '
	generate <<-END &&
	mm_page_alloc pfn=8 order=0
	mm_page_alloc pfn=8 order=1 gfp=GFP_ATOMIC
	END
	kmem_stat --page --alloc --live &&
	is "$(cells "^ PFN" 4) $(cells "^ PFN" 6)" "1 A"
'

test_expect_success 'migrate type 1 is Movable, but Reclaimable in old kernels' '
	echo "mm_page_alloc pfn=8 migratetype=1" >script &&
	generate <script &&
	kmem_stat --page --caller &&
	is "$(cells "alloc .KB." 4)" MOVABLE &&
	has out "^ +0 +\. +\. +1 " &&
	generate --kernel 3.x <script &&
	kmem_stat --page --caller --alloc &&
	is "$(cells "alloc .KB." 4)" RECLAIM &&
	is "$(cells "^ Page" 1)" ffffea0000000200
'

test_expect_success 'GFP names come from the recording' '
	echo "mm_page_alloc pfn=8 gfp=GFP_KERNEL|__GFP_ZERO" | generate --kernel 3.x &&
	kmem_stat --page --caller &&
	has out "^# 000080d0: K\|Z: GFP_KERNEL\|__GFP_ZERO$"
'

test_expect_success 'no two sets of GFP flags look alike, and no flag vanishes' '
	for gfp in GFP_NOFS __GFP_NOFAIL __GFP_RECLAIM __GFP_RETRY_MAYFAIL GFP_KERNEL \
		"GFP_KERNEL|__GFP_ZEROTAGS" "GFP_KERNEL|0x40000000" __GFP_ZEROTAGS 0
	do
		echo "mm_page_alloc pfn=8 gfp=$gfp"
	done | generate &&
	kmem_stat --page --caller &&
	is "$(cells "alloc .KB." 5 | tr " " "\n" | sort -u | grep -c .)" 9 &&
	has out "GFP_KERNEL\|__GFP_ZEROTAGS"
'

test_expect_success 'CSV has a header and one record for each row' '
	generate <<-END &&
	kmalloc ptr=0x1000 req=20 bytes=32 site=a
	kmalloc ptr=0x2000 req=60 bytes=64 site=b repeat=2 step=64
	lost count=42
	END
	kmem_stat --caller -s bytes --format csv &&
	csv_column function &&
	json_is column "map(select(. != \"\"))" "[\"b\", \"a\"]" &&
	csv_column bytes_allocated &&
	json_is column ".[:2]" "[\"128\", \"32\"]"
'

for format in text csv json; do
	test_expect_success "lost events are stated in $format" '
		kmem_stat --caller --format $format &&
		cat out err >both &&
		has both "[Ll]ost.*42|42.* lost"
	'
done

test_expect_success 'setup: names with controls, quotes, formulas and bad UTF-8' '
	generate <<-\END
	comm name=\x1b[2J
	kmalloc ptr=0x1000 site=esc\x1b]0\x3bx\x07\xc2\x9b
	kmalloc ptr=0x2000 site=quote\x22,\x5c%s%n
	kmalloc ptr=0x3000 site=\x3dSUM(A1)
	kmalloc ptr=0x4000 site=bad\xff\xfe
	kmalloc ptr=0x5000 site=mod\x1bc:inner
	mm_page_alloc pfn=1 stack=esc\x1b]0\x3bx\x07\xc2\x9b
	END
'

test_expect_success 'text passes no control character on' '
	kmem_stat --slab --page --caller &&
	has out "^ esc" &&
	has out "%s%n" &&
	lacks out "$(printf "\033|\007|\302\233")"
'

test_expect_success 'JSON stays valid UTF-8, and keeps the names' '
	kmem_stat --slab --page --caller --format json &&
	iconv -f UTF-8 -t UTF-8 out >/dev/null &&
	lacks out "$(printf "\033|\007")" &&
	json_is out "[.slab.callers[].function | select(startswith(\"quote\"))]" \
		"[\"quote\\\",\\\\%s%n\"]"
'

test_expect_success 'CSV quotes names, and starts no formula' '
	kmem_stat --slab --caller --format csv &&
	lacks out "$(printf "\033|\007")" &&
	csv_column function &&
	json_is column "map(select(test(\"^quote\\\",.*%s%n$|SUM\"))) | length" 2 &&
	json_is column "any(test(\"^[-=+@]\"))" false
'

test_done
