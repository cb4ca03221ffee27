#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
test_description='kmperf record: events, targets, signals and privilege'
. "$(dirname "$0")/lib.sh"
. "$TESTS/lib-record.sh"

test_expect_success 'bad option values are misuse' '
	fails_with 2 "must follow the -e" kmperf record --filter "a > 1" true &&
	fails_with 2 "-c: 0 is not between" kmperf record -c 0 true &&
	fails_with 2 "-c and -F" kmperf record -c 5 -F 99 true &&
	fails_with 2 "-m: " kmperf record -m lots true &&
	fails_with 2 "-m: 2G is not between" kmperf record -m 2G true &&
	fails_with 2 "-p: " kmperf record -p 1,x &&
	fails_with 2 "-C: " kmperf record -C 3-1 true &&
	fails_with 2 "above zero" kmperf record --duration 0 &&
	fails_with 2 "only .fp." kmperf record --call-graph dwarf true
'

test_expect_success 'events and targets that do not exist are named' '
	fails_with 1 "unknown event .cylces" kmperf record -e cylces true &&
	fails_with 1 "unknown modifier" kmperf record -e cpu-clock:x true &&
	fails_with 1 "applies to tracepoints" kmperf record -e cpu-clock --filter "a > 1" true &&
	fails_with 1 "no process 2147483647" kmperf record -p 2147483647 &&
	fails_with 1 "none of the CPUs" kmperf record -C 65535 true
'

test_expect_success LIVE 'the exit status is that of the command, which keeps its own options' '
	fails_with 7 "wrote perf.data" kmperf record sh -c "exit 7" &&
	fails_with 137 "wrote perf.data" kmperf record -- sh -c "kill -9 \$\$" &&
	kmperf record -q echo -q -o x >out 2>err &&
	is "$(cat out err)" "-q -o x"
'

test_expect_success LIVE 'the command inherits no descriptor, limit, priority or signal mask' '
	show="ls /proc/self/fd; ulimit -Sn; ulimit -l; nice; grep SigBlk /proc/self/status" &&
	(ulimit -Sn 64 && bash -c "$show" >expected && kmperf record bash -c "$show" >actual) &&
	test_cmp expected actual
'

test_expect_success LIVE,PERF 'perf reads a profile, with its tasks, maps and build ids' '
	kmperf record -g bash -c "$SPIN" 2>err &&
	is "$(perf_samples)" "$(closing_figure sample)" &&
	perf report --stdio --no-children -g none --sort comm,dso >out &&
	has out "% +bash +bash" &&
	perf buildid-list >out &&
	has out "^$(perf buildid-list -k) +\[kernel.kallsyms\]" &&
	has out "^$(perf buildid-list -i "$(command -v bash)") .*/bash$"
'

test_expect_success LIVE,PERF 'the header describes this machine' '
	perf report --header-only -I >out &&
	has out "os release : $(uname -r | sed "s/+/./g")" &&
	has out "nrcpus online : $(getconf _NPROCESSORS_ONLN)$" &&
	has out "clockid: monotonic" &&
	has out "cmdline : .*record -g bash" &&
	{ ! test -d /sys/devices/system/node/node0 || has out "node0 cpu list : [0-9]"; }
'

test_expect_success LIVE,PERF 'globs, lists and modifiers' '
	kmperf record -e "sched:sched_process_e*,faults:u" -e cs:k true &&
	perf evlist >out &&
	is "$(grep -v "^#" out | xargs)" \
		"sched:sched_process_exec sched:sched_process_exit faults:u cs:k dummy:u" &&
	perf evlist -v >out &&
	has out "^faults:u.*exclude_kernel" &&
	has out "^cs:k.*exclude_user"
'

test_expect_success LIVE,PERF 'children are followed, -c thins, and --filter binds to its -e' '
	ten="for i in 0 1 2 3 4 5 6 7 8 9; do /bin/true; done; :" &&
	kmperf record -e sched:sched_process_exec --filter "filename == \"/bin/true\"" \
		-e sched:sched_process_exit sh -c "$ten" &&
	perf script -F event >out &&
	is "$(grep -c _exec out) $(grep -c _exit out)" "10 11" &&
	cpu=$(awk "/Cpus_allowed_list/ { print \$2 + 0 }" /proc/self/status) &&
	ln -s /bin/true true &&
	taskset -c "$cpu" kmperf record -a -c 5 -e sched:sched_process_exec \
		--filter "filename == \"$PWD/true\"" sh -c "${ten/\/bin\/true/\"\$PWD/true\"}" &&
	is "$(perf_samples)" 2
'

test_expect_success TWO_CPUS,PERF '-C samples only those CPUs, and leaves out absent ones' '
	kmperf record -C 1,65535 -e sched:sched_process_exit -- \
		sh -c "taskset -c 0 /bin/true; taskset -c 1 /bin/true; :" 2>err &&
	has err "leaving out 1 offline or absent CPU" &&
	is "$(perf script -F cpu | sort -u | xargs)" "[001]"
'

test_expect_success LIVE,PERF '-p takes every thread, outlasts the first, and ends with the last' '
	cat >threads.py <<-EOF &&
	import ctypes, os, threading, time
	def wait():
	    while not os.path.exists("threads.data"):
	        time.sleep(0.01)
	def work():
	    wait()
	    time.sleep(0.5)
	    for _ in range(5):
	        os.waitpid(os.posix_spawn("/bin/true", ["true"], {}), 0)
	    os._exit(0)
	threading.Thread(target=work).start()
	open("ready", "w").close()
	wait()
	ctypes.CDLL(None).pthread_exit(0)
	EOF
	{ timeout 60 python3 threads.py & } &&
	eventually test -e ready &&
	timeout -s KILL 30 kmperf record -o threads.data -e sched:sched_process_exec -p "$(pgrep -P $!)" &&
	is "$(perf_samples threads.data)" 5
'

for signal in INT TERM HUP; do
	test_expect_success LIVE,PERF "SIG$signal finishes the file" '
		{ env --default-signal=HUP kmperf record -e cpu-clock -o $signal.data 2>err & } &&
		eventually test -e $signal.data &&
		kill -$signal $! &&
		wait $! &&
		is "$(perf_samples $signal.data)" "$(closing_figure sample)"
	'
done

test_expect_success LIVE 'a signal ends the command too, and its status is passed on' '
	{ kmperf record -o signal.data sleep 600 & } &&
	eventually test -e signal.data &&
	kill $! &&
	test_expect_code 143 wait $!
'

test_expect_success LIVE '--duration ends the recording and the command' '
	kmperf record --duration 500ms sh -c "echo \$\$ >pid; exec sleep 600" &&
	! kill -0 "$(cat pid)"
'

test_expect_success LIVE 'it raises a low limit on descriptors' '
	(ulimit -Sn 16 && kmperf record -a -e "kmem:*" true)
'

test_expect_success LIVE 'rings shrink to what may be locked' '
	(ulimit -l 64 && setpriv --bounding-set -ipc_lock kmperf record -a -e kmem:kmalloc ls 2>err) &&
	test "$(closing_figure sample)" -gt 0
'

test_expect_success NAMESPACES 'it mounts tracefs' '
	unshare --mount sh -c "umount -q -a -t tracefs,debugfs
		! grep -w tracefs /proc/mounts && kmperf record -e kmem:kmalloc true"
'

test_expect_success LIVE,PARANOID_2 'without privilege it says what is wanted' '
	fails_with 1 "CAP_PERFMON.*perf_event_paranoid from 2 to 0" as_nobody record -a true &&
	fails_with 1 "CAP_PERFMON.*perf_event_paranoid from 2 to 1" as_nobody record -e cs:k true &&
	fails_with 1 "CAP_(PERFMON|SYS_ADMIN)" as_nobody kmem record true &&
	(ulimit -l 64 && fails_with 1 "CAP_IPC_LOCK" as_nobody record -m 1G true) &&
	is "$(ls -A nobody)" kmperf
'

test_expect_success LIVE,PARANOID_2,PERF 'without privilege it samples user code' '
	as_nobody record sh -c "$SPIN" &&
	perf script -f -i nobody/perf.data -F event >out &&
	has out "(cycles|cpu-clock):u"
'

test_done
