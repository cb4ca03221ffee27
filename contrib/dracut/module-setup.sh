#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# `dracut --add kmperf` makes the small build the initramfs's memstrack, for rd.memdebug=4 and 5.
# shellcheck disable=SC2154 # dracut sets moddir and dracutbasedir

check() {
	require_binaries pgrep pkill || return 1
	# Only when asked for.
	return 255
}

depends() {
	echo systemd
}

# dracut's memstrack module has the service and the hook that prints the report. It cannot be a
# dependency, because it wants a memstrack on the host. It keeps the program that is in place.
install() {
	local modules=("$dracutbasedir"/modules.d/[0-9][0-9]memstrack)

	if [ ! -d "${modules[0]}" ]; then
		dfatal "kmperf: this dracut has no memstrack module; leave out '--add kmperf'"
		exit 1
	fi
	inst_binary "$moddir/memstrack" /bin/memstrack
	(
		moddir=${modules[0]}
		. "$moddir/module-setup.sh"
		install
	)
}
