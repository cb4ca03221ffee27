# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Listing 500 uprobes with their source lines.
. "$(dirname "$0")/lib.sh"

group=kmperf_bench_$$
probes=()
for ((i = 0; i < 500; i++)); do
	printf 'int f%d(int n)\n{\n\treturn n * %d;\n}\n' $i $i
	probes+=(--add "$group:f$i=f$i:2 n")
done >many.c
echo 'int main(void) { return 0; }' >>many.c
gcc -g -o many many.c
kmperf probe --quiet -x many "${probes[@]}"
# shellcheck disable=SC2154 # lib.sh sets work
trap 'kmperf probe --quiet --del "$group:*"; rm -rf "$work"' EXIT

compare "kmperf probe --list '$group:*'" "perf probe --list '$group:*'"
echo "probes listed with a line: $(grep -c ':2@' ours.out) by kmperf," \
	"$(cat peer.out peer.err | grep -c ':2@') by perf"
