#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
test_description='kmperf script and kmperf evlist'
. "$(dirname "$0")/lib.sh"

cat >events <<'END'
comm pid=7 name=cat time=1.0
pid=7 time=1.000002345 kmalloc ptr=0x1000 req=20 site=0x40 stack=alloc+8,ext4:read_block+0x20
fork pid=8 ppid=7 time=1.5
pid=8 tid=9 cpu=2 time=2.0 kfree ptr=0x1000 stack=release
mmap2 pid=7 name=/no/such start=0x400000 len=0x1000 time=2.5
lost pid=7 count=3 time=2.6
pid=7 time=3.0 cpu-clock stack=spin+4 period=250
END

script() {
	kmperf script --kallsyms kallsyms "$@" >out 2>err
}

# shows TEXT OPTION...: TEXT is the output, with blanks squeezed and lines joined by ";".
shows() {
	script "${@:2}" && is "$(awk '{ $1 = $1; print }' out | paste -sd ';')" "$1"
}

test_expect_success 'lines have the layout of perf script' '
	mkdata -k kallsyms -o perf.data --events kmalloc,kfree,cpu-clock <events &&
	script --comms cat --time 1,1.1 &&
	cat >expected <<-END &&
	cat     7 [000]     1.000002: kmem:kmalloc: call_site=0x40 ptr=0x1000 bytes_req=20 bytes_alloc=32 gfp_flags=GFP_KERNEL node=-1
	END
	head -n 1 out >actual &&
	test_cmp expected actual &&
	has out "^	ffffffff81[0-9a-f]{6} alloc\+0x8 \(\[kernel.kallsyms\]\)$" &&
	has out "^	ffffffffc0[0-9a-f]{6} read_block\+0x20 \(.*ext4.*\)$"
'

test_expect_success '-F chooses, adds and removes fields' '
	shows "7/7;8/9;7/7" -F pid,tid &&
	shows "1.000002345:;2.000000000:;3.000000000:" -F time --ns &&
	shows "[000];[002];[000]" -F cpu,time -F -time &&
	script -G -F +pid,-cpu,-ip --time 3, &&
	is "$(cat out)" "             cat     7/7         3.000000:        250    cpu-clock: "
'

test_expect_success 'call chains can be cut or hidden' '
	script -F ip,sym --max-stack 1 && has out alloc && lacks out read_block &&
	script -F ip,sym,symoff -G && is "$(awk "{ print \$2 }" out | xargs)" "alloc+0x8 release+0x0 spin+0x4"
'

test_expect_success 'events are picked by CPU, process, thread, name and time' '
	shows 9 -F tid -C 1-2 && shows 9 -F tid --pid 8,1 && shows "" -F tid --tid 8 &&
	shows "7;7" -F tid --tid 7 && shows "" -F tid --comms dog && shows 9 -F tid --time 1.5,2.5
'

test_expect_success 'other records are shown on request' '
	script -G && lacks out PERF_RECORD &&
	script -G --show-task-events && has out " PERF_RECORD_COMM: cat:7/7$" &&
	has out " PERF_RECORD_FORK\(8:8\):\(7:7\)$" && lacks out "MMAP|LOST" &&
	script -G --show-mmap-events && has out "MMAP2 7/7: \[0x400000\(0x1000\) @ 0 .* /no/such$" &&
	script -G --show-lost-events && has out "2.600000: PERF_RECORD_LOST lost 3$"
'

test_expect_success 'bad fields are refused' '
	fails_with 2 "not a field; use comm," kmperf script -F colour &&
	fails_with 2 "to every field" kmperf script -F +pid,time &&
	fails_with 1 "no event was recorded with the field .addr" kmperf script -F +addr
'

test_expect_success 'evlist names the events, with details on request' '
	kmperf evlist >out && has out "^kmem:kmalloc$" && has out "^cpu-clock$" &&
	kmperf evlist -F >out && has out "^kmem:kfree: sample_period=1$" &&
	kmperf evlist --trace-fields >out && has out "^kmem:kfree: trace_fields: call_site,ptr$" &&
	has out "^cpu-clock: \(not a tracepoint\)$" &&
	kmperf evlist -v >out &&
	has out "^kmem:kmalloc: type: 2, size: 128, config: 0x190, .*: IP\|TID\|TIME\|CALLCHAIN\|"
'

for abi in le64 be64 le32 be32; do
	test_expect_success "$abi: fields are the same by the print format and raw" '
		echo "kmem_cache_alloc ptr=0x1000 site=0x40 cache=dentry" >one &&
		want="call_site=0x40 ptr=0x1000 name=dentry bytes_req=32 bytes_alloc=32" &&
		want="$want gfp_flags=GFP_KERNEL node=-1 accounted=0" &&
		mkdata --abi $abi --kernel 6.18 -o perf.data <one && shows "$want" -F trace &&
		mkdata --abi $abi --kernel 6.18 -o perf.data --unparsable-print-fmt <one &&
		shows "$want" -F trace
	'
done

test_expect_success 'text from the recording stays printable' '
	mkdata -o perf.data <<-\END &&
	comm name=\x1b[2J\xff
	kmem_cache_free ptr=1 cache=a\x0ab\x07
	END
	script --show-task-events && lacks out "[^ -~]" &&
	has out "x1b\[2J.xff .* name=a.x0ab.x07$"
'

# printed_as PRINT-FORMAT: records one kfree with this print format.
printed_as() {
	mkdir -p formats/kfree &&
		{
			printf 'name: kfree\nID: 1\nformat:\n'
			printf '\tfield:%s;\toffset:%d;\tsize:%d;\tsigned:0;\n' \
				'unsigned short common_type' 0 2 'unsigned long call_site' 8 8 \
				'size_t ptr' 16 8 'char tag[4]' 16 4 'u8 call' 23 1
			printf '\nprint fmt: %s\n' "$1"
		} >formats/kfree/format &&
		echo 'kfree ptr=0x6b6f site=release+4' |
		mkdata --formats formats --events kfree -k kallsyms -o perf.data
}

while IFS='#' read -r want print; do
	test_expect_success "libtraceevent prints $print" '
		printed_as "$print" && shows "$want" -F trace
	'
done <<'END'
release+0x4 release#"%pS %ps", (void *)REC->call_site, (void *)REC->call_site
13751 3 100%#"%lu %d 100%%", REC->ptr / 2, REC->ptr % 4
ok 107 6f 6b#"%s %d %s", REC->tag, REC->tag[1], __print_hex(REC->tag, 2)
A|B#"%s", __print_flags(REC->ptr & 3, "|", { (u8)1, "A" }, { 1UL << 1, "B" })
a\x09b#"a\tb\n"
END

test_expect_success 'a narrow signed field keeps its sign' '
	printed_as "\"\"" &&
	{
		head -n 4 formats/kfree/format &&
		printf "\tfield:%s;\toffset:%d;\tsize:%d;\tsigned:%d;\n" "s16 ptr" 8 2 1 "s8 low" 10 1 1 &&
		printf "\nprint fmt: \"%%d %%hd %%d\", REC->ptr, REC->ptr, REC->low\n"
	} >format && mv format formats/kfree/ &&
	printf "kfree ptr=%s\n" 0xfffa 0x7fff | mkdata --formats formats --events kfree -k kallsyms -o perf.data &&
	script -F trace && is "$(xargs <out)" "-6 -6 0 32767 32767 0"
'

deep=$(printf '(%.0s' {1..30000})
while read -r print; do
	test_expect_success "raw fields stand in for ${print:0:70}" '
		printed_as "$print" && script -F trace &&
		has out "^call_site=0xffffffff81000404 ptr=27503 tag=ok call=0$"
	'
done <<END
"%d", 1 / REC->call
"%d", REC->ptr % 0
"%d", REC->ptr ^ 1
"%d", 64 % 0
"%d", 1 ? 0 : REC->tag[1]
"%d", 64 / 2 * 0
"%d", 64 / (1 - 1)
"%d", REC->ptr / 2 * 0 / REC->call
"%s", __print_symbolic(1 / REC->call, { 1, "A" })
"%s", __print_symbolic(REC->ptr, { 1 / 0, "A" })
"%s", __print_flags(REC->missing, "|", { 1, "A" })
"%d", REC->tag[100000000]
"%d", REC->tag[REC->call_site]
"%s", __print_hex(REC->tag, REC->ptr)
"%s", __print_array(REC->tag, 60000, 8)
"%s", __get_str(ptr)
"%2000000000d", REC->ptr
"%*d", REC->call_site, 1
"%ls", REC->tag
"%n", REC->ptr
"%c %s", REC->ptr, REC->tag
"%d %d", REC->ptr
"%d", $deep
"unfinished
END

test_expect_success 'a field takes no flag names from one whose name is longer' '
	printed_as "({ __print_flags(REC->call_site, \"|\", { 4, \"FOUR\" }) })" &&
	script -F trace && has out "^call_site=FOUR\|0x[0-9a-f]* .* call=0$"
'

test_expect_success 'raw fields stand in for the length of a relative array' '
	printed_as "\"%d\", __get_rel_dynamic_array_len(tag)" &&
	sed -i "s/char tag.4.;\toffset:16/__rel_loc char[] tag;\toffset:20/" formats/kfree/format &&
	echo "kfree ptr=1" | mkdata --formats formats --events kfree -o perf.data &&
	script -F trace && has out " ptr=1 tag= call=0$"
'

test_expect_success 'a field outside the payload is marked' '
	printed_as "\"%d\", REC->call" &&
	perl -pi -e "s/offset:23/offset:99/" perf.data &&
	script -F trace && has out " tag=ok call=\?$"
'

test_expect_success SHARED 'arm64: page events are raw, with their flags by name' '
	kmperf script -i "$CORPUS/arm64-6.1/planted.data" -F event,trace >out 2>err &&
	has out "mm_page_alloc: pfn=0x832aa order=0 gfp_flags=GFP_KERNEL\|__GFP_NOWARN\|__GFP_NORETRY "
'

test_expect_success LIVE,PERF 'a live recording reads as in perf' '
	kmperf record -e sched:sched_switch -e raw_syscalls:sys_enter -o live.data -- sleep 0.01 &&
	kmperf script -i live.data -F tid,cpu,time,event,trace >actual &&
	perf script -i live.data -F tid,cpu,time,event,trace >expected 2>err &&
	has actual "sys_enter: NR " &&
	is "$(grep sys_enter actual)" "$(grep sys_enter expected)"
'

test_done
