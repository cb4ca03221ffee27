#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
test_description='kmperf report'
. "$(dirname "$0")/lib.sh"

if c++ -dumpmachine 2>/dev/null | grep -q x86_64; then
	test_set_prereq CXX_X86
fi

# rows OPTION...: the report on one line, with | between its lines.
rows() {
	kmperf report -q -t , "$@" | grep . | paste -sd '|'
}

# at FILE NAME: where a function lies when the whole file is mapped at 0x100000.
at() {
	echo $((0x100000 + 0x$(objdump -d "$1" | sed -n "s/ <$2>:\$//p")))
}

test_expect_success 'rows are weighted by period, and recursion counts once' '
	mkdata -o perf.data -k kallsyms <<-EOF &&
	comm name=a,b
	cpu-clock period=3 stack=leaf,walk,walk,top
	cpu-clock period=1 stack=walk,top cpu=1
	EOF
	is "$(rows --kallsyms kallsyms -n -s sym -g none)" \
		"100.00%,25.00%,1,[k] walk|100.00%,0.00%,0,[k] top|75.00%,75.00%,1,[k] leaf" &&
	is "$(rows --no-children -g none -s comm,cpu)" "75.00%,a.b,000|25.00%,a.b,001"
'

test_expect_success 'graphs follow their order, threshold and filters' '
	is "$(rows --kallsyms kallsyms --no-children -s sym -g folded,30,caller)" \
		"75.00%,[k] leaf|75.00% top;walk;walk;leaf|25.00%,[k] walk" &&
	is "$(rows --kallsyms kallsyms --no-children -s sym -g folded -S walk)" \
		"25.00%,[k] walk|25.00% walk;top" &&
	is "$(rows --no-children -s cpu -g none --percent-limit 30)" "75.00%,000" &&
	kmperf report --kallsyms kallsyms -S top >out &&
	has out "^ {12}---top$" &&
	has out "^ {16}--75.00%--walk$"
'

test_expect_success 'counts, the header and misuse' '
	kmperf report --stats --header >out &&
	has out "^ +SAMPLE events: +2 " &&
	has out "^# event : name = cpu-clock" &&
	fails_with 2 "not comm, dso" kmperf report -s size &&
	fails_with 2 "not graph, flat" kmperf report -g round
'

test_expect_success 'maps are split, copied by fork, shared by threads and cleared by exec' '
	mkdata -o perf.data <<-EOF &&
	mmap pid=1 name=/old start=0x1000 len=0x3000
	fork pid=2 ppid=1
	fork pid=3 ppid=1
	fork pid=1 tid=4 ppid=1
	mmap pid=1 name=/new start=0x2000 len=0x1000
	comm pid=3 name=other exec=1
	cpu-clock user=1 period=4 pid=1 tid=4 ip=0x2010
	cpu-clock user=1 period=3 pid=1 ip=0x3010
	cpu-clock user=1 period=2 pid=2 ip=0x2010
	cpu-clock user=1 period=1 pid=3 ip=0x2010
	EOF
	is "$(rows -s dso,sym | sed "s/\[\.\] 0x0*//g")" \
		"40.00%,new,10|30.00%,old,2010|20.00%,old,1010|10.00%,[unknown],2010"
'

test_expect_success 'random maps and forks agree with a model' '
	"$PYTHON" - >script 3>expected <<-EOF &&
	import collections, os, random
	random.seed(1)
	spaces, hits = collections.defaultdict(dict), collections.Counter()
	for n in range(3000):
	    pid, other, at = random.randint(1, 5), random.randint(1, 5), random.randint(1, 900)
	    size = random.choice([1, 1, 2, 3, 40])
	    if n % 50 == 0:
	        print(f"fork pid={pid} ppid={other}")
	        spaces[pid] = dict(spaces[other])
	    print(f"mmap pid={pid} name=/m{n} start={at} len={size}")
	    spaces[pid].update({a: f"m{n}" for a in range(at, at + size)})
	    print(f"cpu-clock user=1 pid={other} ip={at}")
	    hits[spaces[other].get(at, "[unknown]")] += 1
	os.write(3, "".join(f"{count},{name}\n" for name, count in hits.items()).encode())
	EOF
	mkdata -o perf.data <script &&
	kmperf report -q -t , -n -s dso | grep . | cut -d , -f 2,3 | sort >actual &&
	sort expected | test_cmp - actual
'

test_expect_success CXX_X86 'a library gives demangled names and stubs, but only the recorded one' '
	echo "namespace n { void far(); static void near() { far(); } void go() { near(); } }" >l.cc &&
	c++ -shared -fPIC -Wl,--build-id=0x0123456789abcdef l.cc -o l.so &&
	cat >script <<-EOF &&
	mmap2 name="$PWD/l.so" start=0x100000 len=0x10000 build_id=0123456789abcdef
	cpu-clock user=1 period=3 ip=$(at l.so _ZN1nL4nearEv)
	cpu-clock user=1 period=1 ip=$(at l.so _ZN1n3farEv@plt)
	EOF
	named="75.00%,[.] n::near|25.00%,[.] n::far@plt" &&
	mkdata -o perf.data <script &&
	is "$(rows -s sym)" "$named" &&
	objcopy --only-keep-debug l.so l.so.debug && strip l.so &&
	is "$(rows -s sym)" "$named" &&
	for id in "" ffff; do
		sed "s/build_id=.*/build_id=$id/" script | mkdata -o "id$id.data" &&
		kmperf report -i "id$id.data" >out 2>err &&
		lacks out "n::" &&
		has err "l.so.*--symfs" || return 1
	done &&
	is "$(rows -s sym -i id.data --symfs /)" "$named"
'

test_done
