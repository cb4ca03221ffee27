# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# How long two churn processes take under each recorder, by turns. The workload times itself, so
# that a recorder's start and end do not count.
: "${BENCH_ROUNDS:=15000}"
. "$(dirname "$0")/lib.sh"

cat >work <<END
#!/bin/bash
start=\$EPOCHREALTIME
churn $BENCH_ROUNDS . & churn $BENCH_ROUNDS . && wait \$!
echo "\$start \$EPOCHREALTIME" | awk '{ print \$2 - \$1, 0 }' >>\$1.runs
END
chmod +x work

recorders=(
	'env'
	'kmperf kmem record --slab --page --sample 512K --'
	'kmperf kmem record --'
	'perf kmem record --'
	'kmperf kmem record --slab --page -g --'
	'perf kmem --slab --page record --'
)

for ((repeat = 0; repeat < BENCH_REPEATS; repeat++)); do
	for i in "${!recorders[@]}"; do
		rm -f perf.data perf.data.old
		${recorders[i]} ./work "$i" >log 2>&1 || die "'${recorders[i]}' failed: $(cat log)"
		[ ! -e perf.data ] || kmperf kmem stat --format json 2>log | jq .lost_events >>"$i.lost"
	done
done

median=()
for i in "${!recorders[@]}"; do
	read -r "median[$i]" _ < <(figures "$i")
	touch "$i.lost"
	awk -v time="${median[i]}" -v plain="${median[0]}" -v name="${recorders[i]}" '
		{ lost += $1 }
		END { printf "%7.3f s, %5.2f times untraced, %8d lost  %s\n", time, time / plain, lost, name }' "$i.lost"
done
echo "${median[*]}" | awk '{ printf "kmperf / perf: slab %.2f, with pages and stacks %.2f\n", $3 / $4, $5 / $6 }'
