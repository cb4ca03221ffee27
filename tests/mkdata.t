#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
test_description='the real perf reads what mkdata writes'
. "$(dirname "$0")/lib.sh"

cat >script <<EOF
comm pid=7 name=cat
cpu=2 pid=7 time=2.5 kmalloc ptr=0x1000 req=20 bytes=32 site=open_file
round
mm_page_alloc pfn=512 order=2 gfp=GFP_KERNEL|__GFP_ZERO stack=__alloc_pages,ext4:reader+0x20
EOF

while read -r options; do
	test_expect_success PERF "$options" '
		rm -rf perf.data &&
		mkdata -o perf.data -k kallsyms $options <script &&
		perf script -i perf.data --kallsyms kallsyms >out &&
		has out "cat +7 \[002\] +2\.500000: +kmem:kmalloc: .* bytes_req=20 bytes_alloc=32 " &&
		has out " order=2 gfp_flags=GFP_KERNEL\|__GFP_ZERO " &&
		has out " reader\+0x20 "
	'
done <<EOF
--abi le64 --kernel 6.12 --kaslr 0x200000 --maps mmap2
--abi be64 --kernel 5.10 --node 0-3
--abi le32 --kernel 3.x --omit identifier --legacy-magic --attr-size 64
--abi be32 --kernel 6.18
--container directory
--container backward
--zstd 81 --zstd-chunk 50
EOF

test_expect_success 'a mistake in a script is an error, with its line' '
	printf "round\nkmalloc ptr=1 size=2\n" | fails_with 1 "line 2: .*size=" mkdata
'

test_done
