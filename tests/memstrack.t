#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
test_description="memstrack's options and reports"
. "$(dirname "$0")/lib.sh"
. "$TESTS/lib-kmem.sh"
. "$TESTS/lib-record.sh"

# shows REPORTS [OPTION...]: of the generated recording, into out without the headings and addresses.
shows() {
	kmperf memstrack -i perf.data --kallsyms kallsyms --report "$@" >whole 2>err &&
		sed -e '/^========/d; /^$/d; s/ (0x[0-9a-f]*)//' whole >out
}

expect() {
	cat >expected && test_cmp expected out
}

test_expect_success 'a module has its whole load, from before its name, and what its code takes' '
	generate --page-size 65536 <<-\EOF &&
	comm pid=7 name=insmod
	comm pid=8 name=worker
	sys_enter_finit_module pid=7
	mm_page_alloc pid=7 pfn=1024 order=8 stack=read_file,load_module
	mm_page_alloc pid=7 pfn=1 stack=layout,load_module
	mm_page_free pid=7 pfn=1024 order=8
	module_load pid=7 name=a
	mm_page_alloc pid=7 pfn=128 step=16 repeat=8 order=4 stack=b:helper,a:init,load_module
	mm_page_free pid=7 pfn=128 step=16 repeat=7 order=4
	sys_exit_finit_module pid=7
	mm_page_alloc pid=8 pfn=4 order=1 stack=a:work,worker
	mm_page_alloc pid=8 pfn=6 stack=b:work,worker
	mm_page_alloc pid=8 pfn=8 order=2 stack=fault
	EOF
	shows module_summary && mv whole out && expect <<-\EOF

	======== Report format module_summary: ========
	Module a using 1.2MB (19 pages), peak allocation 16.1MB (257 pages)
	Module b using 0.1MB (1 pages), peak allocation 0.1MB (1 pages)
	======== Report format module_summary END ========
	EOF
'

test_expect_success 'trees go from the outermost frame, as far as the throttle asks' '
	shows module_top --throttle 80 && expect <<-\EOF &&
	Top stack usage of module a:
	  (null) Pages: 19 (peak: 257)
	    load_module Pages: 17 (peak: 257)
	      init Pages: 16 (peak: 128)
	        helper Pages: 16 (peak: 128)
	Top stack usage of module b:
	  (null) Pages: 1 (peak: 1)
	    worker Pages: 1 (peak: 1)
	      work Pages: 1 (peak: 1)
	EOF
	shows task_summary:throttle=0,task_top:sort_by_peak:top=1 --throttle 50 && expect <<-\EOF
	Task insmod (7) using 17 pages, peak usage 257 pages
	Task worker (8) using 7 pages, peak usage 7 pages
	insmod Pages: 17 (peak: 257)
	  load_module Pages: 17 (peak: 257)
	    read_file Pages: 0 (peak: 256)
	EOF
'

test_expect_success 'task_top_json is JSON' '
	shows task_top_json &&
	json_is out "map([.task_name, .pid, .pages_alloc, .pages_alloc_peak])" \
		"[[\"insmod\", \"7\", 17, 257], [\"worker\", \"8\", 7, 7]]" &&
	json_is out ".[0].tracenodes.load_module.tracenodes.layout" "{pages_alloc: 1, pages_alloc_peak: 1}"
'

test_expect_success 'loads of one name share a row; refused and unfinished ones have their own' '
	generate <<-\EOF &&
	sys_enter_init_module
	mm_page_alloc pfn=16 order=2 stack=load_module
	module_load name=a
	sys_exit_init_module
	sys_enter_init_module
	mm_page_alloc pfn=32 order=3 stack=load_module
	mm_page_free pfn=32 order=2
	module_load name=a
	sys_exit_init_module
	mm_page_free pfn=36
	sys_enter_init_module
	mm_page_alloc pfn=64 order=1 stack=load_module
	sys_exit_init_module
	sys_enter_init_module
	mm_page_alloc pfn=128 stack=load_module
	EOF
	shows module_top && grep -v null out >kept && mv kept out && expect <<-\EOF
	Top stack usage of module a:
	    load_module Pages: 7 (peak: 12)
	Top stack usage of module [unknown]:
	    load_module Pages: 2 (peak: 2)
	Top stack usage of module [loading]:
	    load_module Pages: 1 (peak: 1)
	EOF
'

test_expect_success 'at --max-memory the smallest rows are folded, and no page is lost' '
	{
		echo "mm_page_alloc pid=5 pfn=65536 order=10 stack=big:take,worker" &&
		seq 1000 3999 | sed "s/.*/mm_page_alloc pid=& pfn=& stack=small:take,worker/" &&
		echo "mm_page_free pfn=1000 step=1 repeat=500"
	} | generate &&
	shows task_summary,module_summary,task_top --max-memory 64K &&
	has err "rows were folded to stay within --max-memory 64" &&
	has out "^Task \[other\] \(-1\) using 2[0-9]{3} pages" &&
	has out "^    take Pages: 1024 " &&
	has out "^Module small using .*\(2500 pages\), peak .*\(3000 pages\)" &&
	is "$(awk "/^Task/ { n += \$5 } END { print n }" out)" 3524 &&
	test "$(grep -c ^Task out)" -lt 250 &&
	shows task_summary --max-memory 16M && test_must_be_empty err && is "$(wc -l <out)" 3001
'

test_expect_success 'sites that were swept leave no stack behind' '
	{
		seq 600 | sed "s/.*/mm_page_alloc pfn=1 stack=take+&\nmm_page_free pfn=1/" &&
		echo "mm_page_alloc pfn=1 stack=keep"
	} | generate &&
	shows task_summary && has out "using 1 pages, peak usage 1 pages"
'

test_expect_success 'hostile names stay text' '
	generate <<-\EOF &&
	comm name=a\x22\x5c\x1b[2J\xff
	mm_page_alloc pfn=1 stack=f
	EOF
	shows task_summary,task_top && lacks out "$(printf "\033")" &&
	shows task_top_json && is "$(jq -r ".[0].task_name" out | cut -c 1-3)" "a\"\\"
'

test_expect_success 'the pageowner back end, under the name memstrack, with pages far apart' '
	for pfn in 0x10 0xfffffffff0
	do
		printf "%s\n" "Page allocated via order 8, mask 0xcc0(GFP_KERNEL), pid 8, tgid 7 (cat), ts 1 ns" \
			"PFN $pfn type Movable Block 0 type Unmovable Flags 0x0(node=0)" \
			" fill+0x10/0x20 [net]" " worker+0x4/0x20" "" || return 1
	done >dump &&
	ln -s "$KMPERF_BUILD/kmperf" memstrack && echo old >out &&
	./memstrack --notui --backend pageowner --pageowner-file dump --page-size 4K -o out &&
	has out "^Module net using 2.0MB \(512 pages\), peak allocation 2.0MB \(512 pages\)$" &&
	has out "^Task cat \(7\) using 512 pages" && lacks out old
'

test_expect_success 'bad options and inputs are named, and overwrite nothing' '
	fails_with 2 "tasks. is none of module_summary" kmperf memstrack --report tasks &&
	fails_with 2 "deep. is none of sort_by_alloc" kmperf memstrack --report task_top:deep &&
	fails_with 2 "not a percentage" kmperf memstrack --throttle 101 &&
	fails_with 2 "none of perf, ftrace" kmperf memstrack --backend bpf &&
	fails_with 2 "buf-size" kmperf memstrack --buf-size 0 &&
	fails_with 2 "at least 64K" kmperf memstrack --max-memory 5 &&
	fails_with 2 "is the input" kmperf memstrack --pageowner-file dump -o ./dump &&
	fails_with 1 "cannot write .no/file" kmperf memstrack --pageowner-file dump -o no/file &&
	fails_with 1 "No space" kmperf memstrack --pageowner-file dump -o /dev/full &&
	echo kept >file &&
	fails_with 1 missing kmperf memstrack --pageowner-file missing -o file && has file kept
'

test_expect_success LIVE 'live: low memory goes to the console, SIGUSR1 reports, and SIGTERM ends' '
	: >console &&
	{ timeout 60 sh -c "echo \$\$ >pid && exec \"\$@\"" - ./memstrack --notui --backend ftrace \
		--report task_summary,proc_slab_static -o live \
		--low-memory 1000000G --console console 2>err & } &&
	timer=$! &&
	eventually grep -q "task_summary END" console && has console "only .* is available.* up to [0-9.]+ [MG]iB" &&
	pid=$(cat pid) &&
	dd if=/dev/zero of=/dev/null bs=32M count=1 && kill -USR1 "$pid" &&
	eventually grep -q "proc_slab_static END" live &&
	test "$(awk "/^Task dd / && \$9 > n { n = \$9 } END { print n }" live)" -ge $((33554432 / $(getconf PAGESIZE))) &&
	has live "^ +dentry: [0-9.]+ MB$" &&
	: >live && kill -TERM "$pid" && wait "$timer" &&
	is "$(grep -c "task_summary END" live) $(grep -c only console)" "1 1"
'

test_done
