#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
test_description='source lines from the debug information of kernels and modules'
. "$(dirname "$0")/lib.sh"
. "$TESTS/lib-kmem.sh"

KERNEL_ID=0102030405060708090a0b0c0d0e0f1011121314
MODULE_ID=aabbccddeeff00112233445566778899aabbccdd

for machine in x86_64-6.12 s390x-6.1; do
	test_expect_success SHARED "$machine: the line of every planted call" '
		kmperf kmem report -i "$CORPUS/$machine/planted.data" --by function,line --format json \
			--kallsyms "$CORPUS/$machine/kallsyms" --module "$CORPUS/$machine/planted.ko" >out &&
		json_has out "[.slab.rows[], .page.rows[] | select(.line) | {(.function): .line}] | add" "{
			plant_leak: 40, plant_churn: 48, plant_spike: 58, plant_pingpong: 68,
			plant_remote: 81, plant_cache: 91, plant_bulk: 101, plant_rcu: 110,
			plant_large: 121, plant_varsize: 133, plant_pages: 149, plant_exact: 159,
			plant_vmalloc: 167} | map_values(\"planted.c:\\(.)\")" &&
		json_is out "[.warnings[] | select(test(\"no line.*--vmlinux\"))] | length" 1
	'
done

# Programs stand in for a kernel and a module. Run, each function prints where its call returns.
mkdir -p src/include/linux src/fs src/mm driver/sub build
cat >src/include/linux/slab.h <<\EOF
void *allocate(const char *name, void *function);
#define INLINE static inline __attribute__((always_inline))
INLINE void *inner(const char *name, void *f) { return allocate(name, f); }
INLINE void *kmalloc(const char *name, void *f) { return inner(name, f); }
EOF
cat >src/fs/open.c <<\EOF
#include <linux/slab.h>
INLINE void *kstrdup(const char *name, void *f) { return kmalloc(name, f); }
INLINE void *helper(void *f) { return kmalloc("inlined", f); }
static void twin(void) { kmalloc("first_twin", twin); }
void open_file(void)
{
	kstrdup("direct", open_file);
	helper(open_file);
	twin();
}
EOF
cat >src/mm/map.c <<\EOF
#include <linux/slab.h>
static void twin(void) { kmalloc("other_twin", twin); }
void map_file(void) { twin(); }
EOF
cat >driver/sub/probe.c <<\EOF
#include <linux/slab.h>
INLINE void *kmalloc_ring(void *f) { return kmalloc("probe", f); }
void probe(void) { kmalloc_ring(probe); }
EOF
cat >driver/mod.c <<\EOF
const char info[] __attribute__((section(".modinfo"))) = "license=GPL\0name=my_nic";
EOF
cat >main.c <<\EOF
#include <stdio.h>
void open_file(void), map_file(void), probe(void);
void *allocate(const char *name, char *function)
{
	char *back = __builtin_return_address(0);

	printf("%s=%#lx %s_offset=%#lx\n", name, (long)back, name, (long)(back - function));
	return NULL;
}
int main(void) { open_file(); map_file(); probe(); }
EOF

# build SOURCE-FOLDER [CC-OPTION...]: vmlinux and nic.ko, and the places of their calls in `calls`.
build() (
	cd build &&
		${CC:-cc} -g -fno-pie "${@:2}" -I "$1/include" -c "$1/fs/open.c" "$1/mm/map.c" \
			"$HOME/driver/sub/probe.c" "$HOME/driver/mod.c" ../main.c &&
		ld -r --build-id=0x$MODULE_ID -o ../nic.ko probe.o mod.o &&
		${CC:-cc} -no-pie -Wl,--build-id=0x$KERNEL_ID -o linked open.o map.o probe.o main.o &&
		cp linked ../vmlinux && ./linked >../calls
)

# record [MKDATA-OPTION...]: one allocation at each of those calls.
# shellcheck disable=SC2154 # set by `calls`
record() {
	# shellcheck source=/dev/null
	. ./calls &&
		generate --maps mmap2 "$@" <<-EOF &&
			mmap2 pid=-1 time=0 name=[kernel.kallsyms]_text start=0 len=0 build_id=${id:-$KERNEL_ID}
			module name=my_nic start=0xffffffffc0000000 build_id=${id:-$MODULE_ID}
			kmalloc ptr=0x100 bytes=8 site=$direct
			kmalloc ptr=0x200 bytes=16 site=$inlined
			kmalloc ptr=0x300 bytes=32 site=$first_twin
			kmalloc ptr=0x400 bytes=64 site=$other_twin
			kmalloc ptr=0x500 bytes=128 site=$(printf %#x $((0xffffffffc0000000 + probe_offset)))
		EOF
		nm build/linked | grep " [tT] " >kallsyms
}

lines() {
	kmperf kmem report --by line --format json "$@" >out
}

core='"fs/open.c:7": 8, "fs/open.c:3": 16, "fs/open.c:4": 32, "mm/map.c:2": 64'
while read -r folder options; do
	test_expect_success "built from $folder with $options" '
		build "${folder/#\~/$HOME}" $options && record &&
		lines --vmlinux vmlinux --module nic.ko &&
		rows_are slab line "{$core, \"sub/probe.c:2\": 128}" && json_is out .warnings "[]"
	'
done <<\EOF
../src -gdwarf-4
~/src -gz
EOF

test_expect_success 'a module file names its functions too, and may be compressed' '
	gzip -k nic.ko && lines --vmlinux vmlinux --module nic.ko.gz --by function --filter "line=sub/*" &&
	json_has out .slab.rows "[{function: \"probe\", line: \"sub/probe.c:2\"}]"
'

test_expect_success 'files are found under --symfs, and by the build id of a stripped one' '
	mkdir root && cp vmlinux root && cp nic.ko root/my_nic.ko &&
	lines --symfs root && rows_are slab line "{$core, \"sub/probe.c:2\": 128}" &&
	mkdir -p cache/.build-id/01 && cp vmlinux "cache/.build-id/01/${KERNEL_ID#01}" &&
	strip -g -o stripped vmlinux &&
	PERF_BUILDID_DIR=cache lines --vmlinux stripped && rows_are slab line "{$core, \"null\": 128}"
'

test_expect_success 'code with no debug information has no line, and one warning' '
	mv vmlinux kernel &&
	lines --kallsyms kallsyms --module nic.ko &&
	rows_are slab line "{\"null\": 120, \"sub/probe.c:2\": 128}" &&
	json_is out "[.warnings[] | test(\"no line.*--vmlinux\")]" "[true]"
'

test_expect_success 'with no line at all, it is an error that says what to supply' '
	fails_with 1 "no caller has a line: .stripped. has no debug.*--vmlinux" lines --vmlinux stripped
'

test_expect_success 'a file that is no module is refused' '
	fails_with 2 "kernel. is not a kernel module" lines --module kernel &&
	fails_with 2 "not an ELF file" lines --module calls &&
	fails_with 2 "cannot open" lines --module missing.ko
'

test_expect_success 'files of another build are not used' '
	id=${MODULE_ID/aa/99} record &&
	fails_with 1 "no caller has a line" lines --kallsyms kallsyms --vmlinux kernel --module nic.ko &&
	report --by function --module nic.ko && has out "nic.ko. is not used: its build id is aabb" &&
	lacks out "\"probe\""
'

test_expect_success 'functions that share a name give no line unless the address tells them apart' '
	. ./calls && generate <<-EOF &&
		kmalloc ptr=0x100 bytes=8 site=open_file+$direct_offset
		kmalloc ptr=0x200 bytes=16 site=twin+$first_twin_offset
		kmalloc ptr=0x300 bytes=32 site=map_file+0x300
	EOF
	mkdir only && cp kernel only/vmlinux && lines --kallsyms kallsyms --symfs only &&
	rows_are slab line "{\"fs/open.c:7\": 8, \"null\": 48}" && has out "does not place 2"
'

test_done
