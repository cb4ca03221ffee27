# SPDX-License-Identifier: GPL-2.0-or-later
# Installing, and the packages. Documentation/install.md describes the targets.

PREFIX ?= /usr/local
ZSHDIR ?= $(PREFIX)/share/zsh/site-functions
UNITDIR ?= $(PREFIX)/lib/systemd/system
# dracut looks nowhere else.
DRACUTDIR ?= /usr/lib/dracut/modules.d

DIST_FILES := $(wildcard *.c *.h) COPYING Makefile README.md Documentation contrib debian demo tests util
TARBALL := $(BUILD)/kmperf-$(VERSION).tar.gz

.PHONY: install install-bin install-completion install-unit install-dracut dist deb deps-deb rpm
install: install-bin install-man install-completion install-unit

install-bin: $(PROGRAM)
	install -D -m 755 $(PROGRAM) $(DESTDIR)$(PREFIX)/bin/kmperf

install-completion:
	install -D -m 644 contrib/completion/kmperf.bash $(DESTDIR)$(PREFIX)/share/bash-completion/completions/kmperf
	install -D -m 644 contrib/completion/_kmperf $(DESTDIR)$(ZSHDIR)/_kmperf

install-unit:
	install -D -m 644 contrib/kmperf.service $(DESTDIR)$(UNITDIR)/kmperf.service
	sed -i 's|^ExecStart=/usr/local/|ExecStart=$(PREFIX)/|' $(DESTDIR)$(UNITDIR)/kmperf.service

install-dracut: small
	install -D -m 755 contrib/dracut/module-setup.sh $(DESTDIR)$(DRACUTDIR)/98kmperf/module-setup.sh
	install -m 755 $(BUILD)/small/kmperf $(DESTDIR)$(DRACUTDIR)/98kmperf/memstrack

dist:
	@mkdir -p $(BUILD)
	tar -czf $(TARBALL) --sort=name --owner=0 --group=0 --numeric-owner --exclude=__pycache__ \
		--transform='s|^|kmperf-$(VERSION)/|S' $(DIST_FILES)

deps-deb: | $(filter deps deps-dev,$(MAKECMDGOALS))
	@$(call install_missing,build-essential debhelper)

# Each is built from the tarball, with the distribution's flags, and so without this make's variables.
deb: dist deps-deb | check-libraries
	$(RM) -r $(BUILD)/deb && mkdir $(BUILD)/deb && tar -xzf $(TARBALL) -C $(BUILD)/deb
	cd $(BUILD)/deb/kmperf-$(VERSION) && env -u MAKEFLAGS -u O dpkg-buildpackage --build=binary --no-sign
	@ls $(BUILD)/deb/*.deb

rpm: dist
	env -u MAKEFLAGS -u O rpmbuild -tb --define '_topdir $(abspath $(BUILD)/rpm)' $(RPMBUILD_FLAGS) $(TARBALL)
