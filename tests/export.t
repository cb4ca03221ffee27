#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
test_description='kmperf export, to SQLite and to a PostgreSQL of its own'
. "$(dirname "$0")/lib.sh"
. "$TESTS/lib-kmem.sh"
. "$TESTS/lib-record.sh"

unset "${!PG@}"
export PGHOST=${scratch:?}/postgres PGUSER=tester PGCLIENTENCODING=UTF8
server=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
test_set_prereq sqlite

# It listens only in its own folder, and ends with this shell at the latest.
if [ -x "$server/postgres" ]; then
	as_owner=(setpriv --pdeathsig QUIT)
	mkdir -m 700 "$PGHOST"
	if [ "$(id -u)" = 0 ]; then
		chown nobody "$PGHOST"
		as_owner+=(--reuid nobody --regid nogroup --clear-groups)
	fi
	"${as_owner[@]}" env -C / "$server/initdb" -D "$PGHOST/data" -U tester -A trust -E UTF8 \
		--no-locale --no-sync >initdb.log 2>&1 || error "initdb failed: $(cat initdb.log)"
	"${as_owner[@]}" env -C / "$server/postgres" -D "$PGHOST/data" -k "$PGHOST" -h '' -F >server.log 2>&1 &
	server_pid=$!
	cleanup "kill -INT $server_pid; wait $server_pid; true"
	eventually "$server/pg_isready" -q -d postgres || error "no server: $(cat server.log)"
	test_set_prereq postgres
elif [ "${CI:-}" = true ]; then
	error "PostgreSQL is missing: run 'make deps'"
fi

# These work on the database of the kind $db.
sql() {
	if [ "$db" = sqlite ]; then
		sqlite3 -bail perf.db "$1"
	else
		"$server/psql" -XAtq -d postgres -c "$1"
	fi
}

empty() {
	rm -f perf.db &&
		{ [ "$db" = sqlite ] || sql 'DROP SCHEMA public CASCADE; CREATE SCHEMA public' 2>/dev/null; }
}

add() {
	local -A target=([sqlite]=perf.db [postgres]=dbname=postgres)

	kmperf export "--$db" "${target[$db]}" "$@"
}

# exported [MKDATA-OPTION...] <SCRIPT: alone in the database.
exported() {
	generate "$@" && empty && add --kallsyms kallsyms
}

# gives QUERY ROW...: text in the query stands between backquotes.
gives() {
	local rows

	rows=$(sql "${1//\`/\'}") && is "$rows" "$(printf '%s\n' "${@:2}")"
}

# agrees OPTION...: the allocations add up to each allocator's summary.
agrees() {
	kmperf kmem report --format json "$@" >report.json &&
		gives 'SELECT allocator, sum(objects), sum(bytes),
			sum(CASE WHEN free_time IS NULL THEN bytes ELSE 0 END)
			FROM allocations GROUP BY 1 ORDER BY 1' "$(jq -r '
			("page", "percpu", "pool", "slab", "vmalloc") as $name | .[$name].summary // empty
			| "\($name)|\(.allocations)|\(.bytes_allocated)|\(.outstanding_bytes)"' report.json)"
}

# switch TIME MISC PID OTHER-PID: a record of the whole machine, on CPU 1.
switch() {
	"$PYTHON" -c 'import struct, sys
time, misc, pid, other = (int(word, 0) for word in sys.argv[1:])
body = struct.pack("<4I3Q", other, other, pid, pid, time, 1, 0)
print(f"record type=15 misc={misc} hex={body.hex()}")' "$@"
}

manual_query() {
	sed -n '/^== Queries/,/^== /p' "$TOP/Documentation/kmperf-export.adoc" |
		awk -v n="$1" '/^----$/ { fences++; next } fences == 2 * n - 1'
}

QUOTED=$'=a\'b"c\n\t\\.\\xff\\xed\\xa0\\x80\xc3\xa9'

for db in sqlite postgres; do
	for abi in le64 be32; do
		test_expect_success $db "$db, $abi: samples, their code and their fields" '
			exported <<-END &&
			comm pid=7 name=cat
			pid=7 cpu=2 time=2.0 kmalloc ptr=0x1000 req=20 site=ext4:take+0x10 stack=ext4:take+0x10,outer,top
			END
			gives "SELECT time, cpu, pid, command, event, symbol, sym_offset, dso_short_name
				FROM samples_view" "2000000000|2|7|cat|kmem:kmalloc|take|16|[ext4]" &&
			gives "SELECT sample_id, ptr, bytes_req, bytes_alloc, node FROM tp_kmem_kmalloc" \
				"1|4096|20|32|-1" &&
			gives "SELECT symbol, parent_symbol FROM samples JOIN call_paths_view p
				ON p.id = call_path_id" "take|outer" &&
			gives "SELECT sym_end - sym_start, build_id FROM symbols JOIN dsos d ON d.id = dso_id
				WHERE name = \`outer\`" "1024|0102030405060708090a0b0c0d0e0f1011121314" &&
			gives "SELECT version FROM kmperf_schema" 1
		'
	done
	abi=le64

	test_expect_success $db "$db: an object, its task and its end" '
		exported <<-END &&
		comm pid=7 name=cat
		comm pid=7 tid=8 name=worker
		set pid=7
		time=2.0 kmalloc ptr=0xffff888000001000 site=freed tid=8
		time=3.0 kfree ptr=0xffff888000001000
		time=4.0 kmalloc ptr=0x2000 site=unseen
		time=5.0 kmalloc ptr=0x2000 site=timer context=softirq
		time=6.0 kmalloc ptr=0x10000 bytes=32768 site=inside
		time=7.0 kmalloc ptr=0x10000 bytes=32768 site=large
		kmalloc ptr=0 site=failed
		kfree ptr=0x9000
		percpu_alloc_percpu ptr=0x100 bytes=8 repeat=2 step=8
		percpu_free_percpu ptr=0x100
		vmalloc ptr=0x100000 bytes=8192 repeat=2 step=0x10000
		vfree ptr=0x100000
		pool_request bytes=48
		pool_alloc ptr=0x200000
		END
		gives "SELECT caller, address_hex, size, tid, command, alloc_time / 1000000000,
			free_time / 1000000000, CAST(free_seen AS integer) FROM allocations_view
			WHERE allocator = \`slab\` ORDER BY alloc_time" \
			"freed|ffff888000001000|32|8|worker|2|3|1" "unseen|2000|32|7|cat|4|5|0" \
			"timer|2000|32|-1|unknown|5||" "large|10000|32768|7|cat|7||" &&
		agrees
	'

	test_expect_success $db "$db: a block freed in pieces counts once, and a sample for its weight" '
		exported <<-END &&
		note kind=10 time=0 text=\x00\x00\x01\x00\x00\x00\x00\x00
		kmalloc ptr=0x1000 bytes=1024 repeat=4 step=1024
		kfree ptr=0x1000
		mm_page_alloc pfn=8 order=3
		mm_page_free pfn=10 order=1
		mm_page_alloc pfn=8
		END
		gives "SELECT address, size, weight, objects, CAST(free_seen AS integer) FROM allocations
			WHERE allocator = \`page\` ORDER BY alloc_time, address" \
			"8|4096|2|2|0" "9|4096|2|0|" "10|8192|2|0|1" "12|16384|2|0|" "8|4096|16|16|" &&
		agrees
	'

	test_expect_success $db "$db: names stay text" '
		name="=a\x27b\x22c\x0a\x09\x5c.\xff\xed\xa0\x80\xc3\xa9" &&
		printf "comm pid=100 name=%s\nmodule_load name=%s\n" "$name" "$name" | exported &&
		gives "SELECT command FROM samples_view" "$QUOTED" &&
		gives "SELECT name FROM tp_module_module_load" "$QUOTED"
	'

	test_expect_success $db "$db: names over time, and switches" '
		exported <<-END &&
		comm pid=7 name=sh time=0
		fork pid=8 ppid=7 time=2.0
		cpu-clock pid=8
		comm pid=8 name=ls exec=1 time=3.0
		$(switch 4000000000 0x6000 8 7)
		$(switch 5000000000 0 7 0)
		$(switch 6000000000 0x2000 0 99)
		$(switch 7000000000 0x2000 7 99)
		END
		gives "SELECT comm, tid, c_time, CAST(exec_flag AS integer) FROM comms c
			JOIN threads t ON t.id = c_thread_id WHERE tid > 0 ORDER BY c.id" \
			"sh|7|0|0" "sh|8|2000000000|0" "ls|8|3000000000|1" &&
		gives "SELECT time / 1000000000, cpu, comm_out, comm_in, flags FROM context_switches_view
			ORDER BY id" "4|1|ls|sh|out preempt" "5|1|swapper|sh|in" "7|1|sh|unknown|out"
	'

	test_expect_success $db "$db: recordings of two kernels are told apart, and none goes in twice" '
		echo "kmalloc ptr=0x1000 site=old" | exported --kernel 5.10 &&
		echo "kmalloc ptr=0x1000 site=new node=1" | generate && add --kallsyms kallsyms &&
		gzip <perf.data | fails_with 1 "already in .* as recording 2" add -i - &&
		gives "SELECT machine_id, caller FROM allocations_view ORDER BY 1" "1|old" "2|new" &&
		gives "SELECT machine_id, node FROM samples JOIN tp_kmem_kmalloc ON id = sample_id
			ORDER BY 1" "1|" "2|1"
	'

	test_expect_success $db "$db: exports at once take turns" '
		empty &&
		for n in 1 2 3; do
			echo "kmalloc ptr=0x1000 repeat=${n}000 step=32" | mkdata -o $n.data || return
		done &&
		(for n in 1 2 3; do add -i $n.data & done && wait) &&
		gives "SELECT count(*) FROM samples GROUP BY machine_id ORDER BY 1" 1000 2000 3000
	'

	test_expect_success $db "$db: a late failure leaves nothing, and another version is refused" '
		echo "cpu-clock" | exported &&
		sql "ALTER TABLE recordings RENAME COLUMN arch TO gone" &&
		fails_with 1 "cannot export to .*arch" add -i 3.data &&
		gives "SELECT count(*) FROM samples" 1 &&
		! sql "SELECT * FROM tp_kmem_kmalloc" &&
		sql "UPDATE kmperf_schema SET version = 2" &&
		fails_with 1 "schema has version 2" add -i 3.data
	'

	test_expect_success $db "$db: the ten queries of the manual" '
		exported <<-END &&
		comm pid=100 name=cat
		kmalloc ptr=0x1000 req=20 site=ext4:leak stack=ext4:leak,outer repeat=3 step=32
		kmalloc ptr=0x2000 bytes=64 site=brief stack=brief
		kfree ptr=0x2000 ip=brief
		$(switch 4000000000 0x6000 100 0)
		END
		host=$(sql "SELECT hostname FROM recordings") && test -n "$host" &&
		sql "$(manual_query 1)" >out && has out "^1\|$host\|6\.12.*\|5\|0$" &&
		gives "$(manual_query 2)" "leak|96|3" &&
		gives "$(manual_query 3)" "$host|[ext4]|slab|96" &&
		gives "$(manual_query 4)" "leak|slab|96" &&
		gives "$(manual_query 5)" "cat|1" &&
		gives "$(manual_query 6)" "1|1|96" &&
		gives "$(manual_query 7)" leak outer &&
		gives "$(manual_query 8)" "20|36" "64|0" &&
		gives "$(manual_query 9)" "kmem:kmalloc|leak|3" "kmem:kfree|brief|1" "kmem:kmalloc|brief|1" &&
		gives "$(manual_query 10)" "cat|1" &&
		is "$(manual_query 11)" ""
	'

	test_expect_success $db "$db: the other views of perf can be read" '
		for view in calls ptwrite cbr mwait pwre exstop pwrx power_events; do
			gives "SELECT count(*) FROM (SELECT * FROM ${view}_view) AS v" 0 || return
		done &&
		gives "SELECT host_or_guest FROM threads_view WHERE tid = 100" host &&
		gives "SELECT short_name FROM dsos_view WHERE id = 1" "[ext4]" &&
		gives "SELECT dso FROM symbols_view WHERE name = \`leak\`" "[ext4]" &&
		gives "SELECT command FROM comm_threads_view WHERE tid = 100" cat
	'

	for machine in x86_64-6.12 x86_64-5.10 s390x-6.1 armv7-6.1 arm64-6.1; do
		test_expect_success $db,SHARED "$db, $machine: the allocations add up to the report" '
			planted=$CORPUS/$machine/planted &&
			empty && add -i "$planted.data" --kallsyms "$CORPUS/$machine/kallsyms" &&
			gives "SELECT sum(size) FROM allocations WHERE allocator = \`slab\` AND free_time IS NULL" \
				"$(jq .slab.summary.outstanding_bytes "$planted.expected.json")" &&
			agrees -i "$planted.data"
		'
	done

	# Two of its 282 switch records are between the idle task and one that has died.
	test_expect_success $db,SHARED "$db: switches.data has its samples, call paths and switches" '
		empty && add -i "$CORPUS/forms/switches.data" --kallsyms "$CORPUS/forms/kallsyms" &&
		gives "SELECT count(*) FROM samples JOIN call_paths p ON p.id = call_path_id WHERE p.id > 0" 563 &&
		gives "SELECT count(*) FROM context_switches" 280
	'
done

db=sqlite
test_expect_success 'a file that is not an export is left alone' '
	for text in x "some notes"; do
		printf "$text" >perf.db && fails_with 1 "perf.db.*not a database" add &&
		is "$(cat perf.db)" "$text" || return
	done &&
	empty && sql "CREATE TABLE mine (x)" && cp perf.db before &&
	fails_with 1 "did not make" add && cmp perf.db before &&
	fails_with 1 "not a regular file" kmperf export --sqlite . &&
	fails_with 1 "No such file" kmperf export --sqlite missing/perf.db
'

test_expect_success 'a failed export leaves no new file' '
	empty && fails_with 1 missing add -i missing &&
	(trap "" XFSZ && ulimit -f 64 && fails_with 1 "cannot export" add -i 3.data) &&
	is "$(echo perf.db*)" "perf.db*"
'

test_expect_success 'any name is that of a file, which only its owner reads' '
	kmperf export -q --sqlite :memory: --kallsyms kallsyms &&
	is "$(stat -c %a :memory:)" 600 &&
	is "$(sqlite3 ./:memory: "SELECT count(*) FROM samples")" 5
'

test_expect_success 'one database must be named' '
	fails_with 2 "name a database" kmperf export &&
	fails_with 2 "only one" kmperf export --sqlite a --sqlite b &&
	fails_with 2 "names no database" kmperf export --sqlite ""
'

test_expect_success postgres 'a failed connection is explained without the password' '
	fails_with 1 "absent.* does not exist" kmperf export --postgres "dbname=absent password=sesame" &&
	lacks err sesame
'

test_expect_success SHARED 'the address, source and weight of a memory access' '
	empty && add -i "$KMPERF_SHARED/public/quipper/perf.data.weight_struct" &&
	gives "SELECT printf(\`%x %x\`, to_ip, data_src), weight FROM samples WHERE id = 1" \
		"55ffba5cda08 11868100242|225"
'

test_expect_success LIVE 'record --switch-events' '
	kmperf record -e cpu-clock --switch-events -- sleep 0.05 && empty && add &&
	gives "SELECT DISTINCT comm_out FROM context_switches_view WHERE flags = \`out\`" sleep &&
	kmperf record -e cpu-clock -- sleep 0.05 && empty && add &&
	gives "SELECT count(*) FROM context_switches" 0
'

test_done
