#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
test_description='make install and the demo'
. "$(dirname "$0")/lib.sh"

test_expect_success 'make install honours PREFIX and DESTDIR' '
	ln -s "$PWD" "$scratch/here" &&
	MAKEFLAGS= make -C "$TOP" -o "$KMPERF_BUILD/kmperf" PROGRAM="$KMPERF_BUILD/kmperf" \
		O="$scratch/here/build" DESTDIR="$scratch/here/root" PREFIX=/opt/k install &&
	root/opt/k/bin/kmperf --version &&
	has root/opt/k/share/man/man1/kmperf.1 "^\.TH \"KMPERF\" \"1\"" &&
	has root/opt/k/share/man/man1/kmperf-kmem.1 "caller"
'

test_expect_success 'without root, the demo analyses the sample and says so' '
	mkdir bin &&
	printf "#!/bin/sh\necho 1000\n" >bin/id &&
	chmod +x bin/id &&
	PATH="$PWD/bin:$PATH" "$TOP/demo/run" kmperf demo >out &&
	has out "sample recording" &&
	has out "^ leaky_queue_request\+31 +\| +1228800/4096 "
'

test_expect_success LIVE 'as root, the demo records and names callers' '
	"$TOP/demo/run" kmperf demo >out &&
	lacks out "sample recording" &&
	has out "^ [a-z_]+\+[0-9a-f]+ +\|"
'

test_done
