# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# A generated page_owner dump of about 440 MB, with 2,000 distinct stacks, grouped by stack.
# The peer is built from the kernel's source: Debian's linux-source package, or $PAGE_OWNER_SORT.
. "$(dirname "$0")/lib.sh"

peer=${PAGE_OWNER_SORT:-./page_owner_sort}
if [ ! -x "$peer" ]; then
	tarball=$(find /usr/src -maxdepth 1 -name 'linux-source-*.tar.xz' | sort -V | tail -n 1)
	if [ -z "$tarball" ]; then
		echo "skipped: install linux-source, or set PAGE_OWNER_SORT"
		exit
	fi
	tar -xOf "$tarball" --wildcards --occurrence=1 '*/page_owner_sort.c' | cc -O2 -xc -o "$peer" -
fi

awk -v pages="${BENCH_PAGES:-640000}" 'BEGIN {
	for (s = 0; s < 2000; s++)
		for (f = 0; f < 16; f++)
			stack[s] = stack[s] sprintf(" function_number_%d+0x%x/0x400\n", (s * f) % 997, s % 900)
	for (i = 0; i < pages; i++)
		printf "Page allocated via order 0, mask 0xcc0(GFP_KERNEL), pid %d, tgid %d (task%d), " \
			"ts %d000 ns\nPFN 0x%x type Unmovable Block 8 type Unmovable Flags 0x0(node=0|zone=1)\n%s\n",
			i % 50, i % 50, i % 50, i, i, stack[int(rand() * 2000)]
}' >dump
echo "$(($(stat -c %s dump) / 1000000)) MB"
compare 'kmperf kmem report -i dump --by stack --top 0' "$peer -m --cull stacktrace dump sorted"
