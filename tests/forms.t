#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
test_description='every form of perf.data gives the same result'
. "$(dirname "$0")/lib.sh"
. "$TESTS/lib-kmem.sh"

cat >script <<EOF
cpu=1 kmalloc ptr=0x1000 repeat=20 step=32 site=a
cpu=0 kfree ptr=0x1000 repeat=5 step=32
round
cpu=0 kmalloc ptr=0x1000 site=m:b
round
EOF

as_scripted() {
	summary_has slab "{allocations: 21, pingpong: 5, outstanding_bytes: 512}" &&
		functions_have slab "{a: {allocations: 20}, b: {allocations: 1}}"
}

while read -r options; do
	for abi in le64 be64 le32 be32; do
		test_expect_success "$abi: $options" 'slab $options <script && as_scripted'
	done
done <<EOF
--container pipe
--container pipe --attr-size 64
--container pipe --attr-size 160 --zstd 83
--container directory
--container directory --zstd 81
--container backward
--zstd 81 --zstd-chunk 50
--attr-size 64 --legacy-magic --omit identifier --kernel 3.x
--attr-size 72 --omit-feature 12
--attr-size 160 --omit ip,period
EOF
abi=be64

for container in file pipe; do
	for pack in cat gzip zstd; do
		test_expect_success "a $container through $pack, by name, redirected and piped" '
			generate --container $container <script &&
			$pack <perf.data >packed &&
			kmem_stat -i packed --caller --format json && as_scripted &&
			kmem_stat -i - --caller --format json <packed && as_scripted &&
			$pack <perf.data | kmem_stat -i - --caller --format json && as_scripted
		'
	done
done
abi=le64

test_expect_success 'compressed data that is cut short or damaged is named as such' '
	generate <script &&
	gzip <perf.data >packed &&
	head -c 400 packed >short.gz &&
	fails_with 1 "short.gz.*cut short" kmperf kmem stat -i short.gz &&
	{ head -c 300 packed && printf "%0200d" 0 && tail -c +501 packed; } >bad.gz &&
	fails_with 1 "bad.gz.*(damaged|cut short)" kmperf kmem stat -i bad.gz
'

test_expect_success 'the payload after an AUXTRACE record is not taken for records' '
	slab <<-END &&
	kmalloc ptr=0x1000
	record type=71 hex=1000000000000000$(printf "%064d" 0)
	record type=9 size=0 hex=ffffffffffffffff
	kmalloc ptr=0x2000
	END
	json_has out . "{samples: 2, warnings: []}"
'

test_expect_success 'a pipe that ends in rubbish gives what came before, and says so' '
	generate --container pipe <script &&
	echo "[ perf record: Woken up 1 times to write data ]" >>perf.data &&
	kmem_stat --caller --format json && as_scripted &&
	has err "offset [0-9]+.*only what comes before"
'

test_expect_success 'the header of a directory, named alone, is refused' '
	generate --container directory <script &&
	fails_with 1 "directory" kmperf kmem stat -i perf.data/data
'

test_expect_success 'a killed recording borrows its formats' '
	mkdata -o whole.data <script &&
	generate --container killed <script &&
	fails_with 1 "never finished.*--formats-from" kmperf kmem stat &&
	kmem_stat --formats-from whole.data --caller --format json && as_scripted &&
	has err "never finished"
'

test_expect_success 'formats of other events or another machine are refused' '
	mkdata --first-id 900 -o other.data <script &&
	fails_with 1 "no format for" kmperf kmem stat --formats-from other.data &&
	mkdata --abi be64 -o other.data <script &&
	fails_with 1 "another kernel" kmperf kmem stat --formats-from other.data
'

test_expect_success SHARED 'the killed recording of the corpus, with the formats of its boot' '
	kmperf kmem stat -i "$CORPUS/forms/killed.data" --formats-from "$CORPUS/forms/zstd.data" \
		--format json >out &&
	json_is out .samples "$(jq .samples "$CORPUS/forms/killed.expected.json")" &&
	json_is out ".slab.summary.allocations > 4000" true
'

test_expect_success LIVE,PERF 'a killed perf of this boot takes formats and names from the running kernel' '
	test_expect_code 137 perf record -q -a -R -c 1 -m 8 -e kmem:kmem_cache_alloc -o killed.data \
		-- sh -c "for i in \$(seq 100); do ls /proc >/dev/null; done; kill -KILL \$PPID" &&
	kmperf kmem stat -i killed.data --caller --format json >out &&
	json_is out ".warnings | any(test(\"never finished\"))" true &&
	json_is out ".slab.callers | any(.function)" true
'

while read -r device abi kernel; do
	test_expect_success SHARED "the layouts of $device" '
		generate --kernel $kernel --formats "$KMPERF_SHARED"/public/perfetto/*$device*/events/kmem \
			--events slab,mm_page_alloc,mm_page_free <<-END &&
		kmalloc ptr=0x1000 req=20 bytes=32 node=1 site=a
		kmem_cache_alloc ptr=0x2000 bytes=64 site=a
		kfree ptr=0x2000
		mm_page_alloc pfn=8 order=3 gfp=0x40 stack=__alloc_pages,b
		mm_page_alloc pfn=none stack=__alloc_pages,b
		mm_page_free pfn=10 order=1
		END
		kmem_stat --slab --page --caller --format json &&
		summary_has slab "{bytes_requested: 84, outstanding_bytes: 32, cross_node: 1}" &&
		functions_have page "{b: {allocations: 1, failed: 1, outstanding_bytes: 24576}}" &&
		json_is out ".page.callers[0].gfp | test(\"GFP_IO\")" true
	'
done <<EOF
hammerhead le32 3.x
seed le32 3.x
flounder le64 3.x
walleye le64 5.10
raven le64 5.10
EOF

test_done
