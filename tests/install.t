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
	has root/opt/k/share/man/man1/kmperf-kmem.1 "caller" &&
	has root/opt/k/lib/systemd/system/kmperf.service "^ExecStart=/opt/k/bin/kmperf daemon " &&
	test_cmp "$TOP/contrib/completion/kmperf.bash" root/opt/k/share/bash-completion/completions/kmperf &&
	test_cmp "$TOP/contrib/completion/_kmperf" root/opt/k/share/zsh/site-functions/_kmperf
'

test_expect_success 'the packages have the version of the program, and ask for each of its libraries' '
	MAKEFLAGS= make -s -C "$TOP" SMALL= --eval "list: ; @printf \"%s\\n\" \$(VERSION) \$(LIBRARIES)" list >list &&
	version=$(head -n 1 list) &&
	has "$TOP/debian/changelog" "^kmperf \($version\)" &&
	has "$TOP/contrib/rpm/kmperf.spec" "^Version: +$version$" &&
	has list "^libelf:" &&
	tail -n +2 list | while IFS=: read -r name package; do
		has "$TOP/debian/control" "^ $package,$" &&
		has "$TOP/contrib/rpm/kmperf.spec" "pkgconfig\($name\)" || exit 1
	done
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

test_expect_success 'a static build also links what its libraries need' '
	env -u MAKEFLAGS make -n -C "$TOP" O="$scratch/static" SMALL=1 LDFLAGS=-static >out &&
	has out " -static .* -llzma "
'

test_done
