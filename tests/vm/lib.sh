# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2034 # skip_all is read by sharness
#
# For tests that need a kernel of their own. A test gives `guest` a script, which busybox runs in
# QEMU, and its cases then look at the files that the script left. See tests/vm/init for `step`.
#
#   KMPERF_KERNEL   a folder made by tests/vm/fetch-kernel
#   GUEST_MEMORY    in MiB (2048)
#   GUEST_CPUS      on two NUMA nodes (4)
#
# In the guest, kmperf and churn are on PATH, and /modules has those of tests/vm/modules and dummy.ko.

. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

if [ ! -f "${KMPERF_KERNEL:-}/vmlinuz" ]; then
	skip_all="no guest kernel: run 'make test-vm'"
	test_done
fi
MODULES=$KMPERF_OBJECTS/vm/$(basename "$KMPERF_KERNEL")

# add_program PROGRAM: with the libraries that it needs.
add_program() {
	install -D -t root/bin "$1" &&
		ldd "$1" 2>/dev/null | grep -o '/[^ ]*' | xargs -r cp --parents -L -t root
}

# add_stock_module NAME DESTINATION: one of the kernel's own, unless it is built in.
add_stock_module() {
	find "$KMPERF_KERNEL/modules/" \( -name "$1.ko" -o -name "$1.ko.xz" \) \
		-exec sh -c 'xzcat -f "$1" >"$2"' - {} "root$2" \;
}

make_initramfs() {
	local name n=0

	mkdir -p root/{boot,dev,modules,proc,results,sys,tmp} &&
		add_program "$(command -v busybox)" && ln -sf busybox root/bin/sh &&
		add_program "$KMPERF_BUILD/kmperf" &&
		add_program "$KMPERF_OBJECTS/tests/bench/churn" &&
		cp "$TESTS/vm/init" root/ && cp "$MODULES"/*.ko root/modules/ && cat >root/job || return
	add_stock_module dummy /modules/dummy.ko
	for name in virtio_ring virtio virtio_pci_{legacy,modern}_dev virtio_pci virtio_blk; do
		add_stock_module "$name" "/boot/$((n += 1))-$name.ko"
	done
	(cd root && find . | cpio --quiet -o -H newc -R 0:0) >initramfs
}

# guest <SCRIPT: what it leaves in its working folder is then in ours. One thread runs all its CPUs,
# so that none runs stale code while another patches a probe in.
guest() {
	local memory=${GUEST_MEMORY:-2048} cpus=${GUEST_CPUS:-4}

	make_initramfs && rm -f disk && truncate -s 1G disk || return
	timeout 900 qemu-system-x86_64 -M q35 -accel tcg,thread=single -smp "$cpus,sockets=2" -m "$memory" \
		-object "memory-backend-ram,id=m0,size=$((memory / 2))M" \
		-object "memory-backend-ram,id=m1,size=$((memory / 2))M" \
		-numa "node,memdev=m0,cpus=0-$((cpus / 2 - 1))" \
		-numa "node,memdev=m1,cpus=$((cpus / 2))-$((cpus - 1))" \
		-display none -serial file:console -no-reboot -nic none -vga none \
		-drive file=disk,format=raw,if=virtio -kernel "$KMPERF_KERNEL/vmlinuz" -initrd initramfs \
		-append 'console=ttyS0 quiet panic=-1 mitigations=off tsc=reliable cryptomgr.notests' </dev/null
	tar -xmf disk && rm -rf disk root initramfs
	cat console && lacks kernel.log 'BUG:|WARNING:|Oops'
}

# step_is NAME STATUS
step_is() {
	is "$1: $(cat "$1.status")" "$1: $2" || ! cat "$1.err" >&2
}
