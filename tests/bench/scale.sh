# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Generated recordings, each grown in one way, against a base case. The largest comes through a
# pipe, and so pays for that; time is the analysis's own CPU time.
. "$(dirname "$0")/lib.sh"

# run LABEL EVENTS OUTSTANDING STACKS CPUS STRIDE KMEM-ARGUMENT...
run() {
	if (($2 > 50000000)); then
		mkbig "${@:2:5}" | command time -f '%U %S %M' -o used kmperf kmem "${@:7}" -i - >out
	else
		mkbig "${@:2:5}" >big.data
		command time -f '%U %S %M' -o used kmperf kmem "${@:7}" -i big.data >out
	fi
	awk -v label="$1" -v events="$2" -v held="$3" -v base="${base:-0}" '{
		each = ($1 + $2) * 1e9 / events
		printf "%-26s %6.0f ns an event (%.1f of the base) %7.1f MB", label, each, base ? each / base : 1, $3 * 1024 / 1e6
		if (held > 1e6)
			printf ", %.1f bytes an object", $3 * 1024 / held
		print ""
		print each >"each"
	}' used
	: "${base:=$(cat each)}"
}

run 'base: 10 M events' 10000000 10000 0 2 64 stat --caller
run '100 M events' 100000000 10000 0 2 64 stat --caller
run '20 M outstanding objects' 20000000 20000000 0 2 64 stat --caller
run '512 CPUs' 10000000 10000 0 512 64 stat --caller
run 'addresses 4 GiB apart' 10000000 10000 0 2 0x100000000 stat --caller
run '500,000 stacks' 10000000 10000 500000 2 64 report --by stack
