# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# For tests of `kmperf kmem stat` on generated recordings.

# generate [MKDATA-OPTION...] <SCRIPT: writes perf.data and kallsyms, in the byte order and word
# size of $abi.
generate() {
	rm -rf perf.data && mkdata -o perf.data -k kallsyms --abi "${abi:-le64}" "$@"
}

# kmem_stat [OPTION...]: analyses them into the files out and err.
kmem_stat() {
	kmperf kmem stat --kallsyms kallsyms "$@" >out 2>err && return
	cat err >&2
	return 1
}

# slab and pages [MKDATA-OPTION...] <SCRIPT: both steps, for the caller table in JSON.
slab() {
	generate "$@" && kmem_stat --slab --caller --format json
}

pages() {
	generate "$@" && kmem_stat --page --caller --format json
}

# summary_has and functions_have ALLOCATOR EXPECTED: json_has, on the summary and on the caller
# rows summed by function.
summary_has() {
	json_has out ".$1.summary" "$2"
}

functions_have() {
	json_has out ".$1.callers | by_function" "$2"
}

# cells HEADING N: column N of the text table in out whose head matches HEADING, on one line.
cells() {
	awk -F ' [|] ' -v heading="$1" -v n="$2" '
		rules == 1 && /^---/ { exit }
		rules == 1 { cell = $n; gsub(/^ +| +$/, "", cell); printf "%s%s", gap, cell; gap = " " }
		found && /^---/ { rules++ }
		!found && $0 ~ heading { found = 1 }
	' out
}

# report [OPTION...]: `kmem report` of the generated recording, as JSON in the file out.
report() {
	kmperf kmem report --kallsyms kallsyms --format json "$@" >out
}

# rows_are ALLOCATOR KEY EXPECTED [FIGURE]: the rows in out, as an object from the key's values
# to outstanding_bytes or the figure.
rows_are() {
	json_is out ".$1.rows | map({key: (.$2 | tostring), value: .${4:-outstanding_bytes}})
		| if length == (map(.key) | unique | length) then from_entries else . end" "$3"
}
