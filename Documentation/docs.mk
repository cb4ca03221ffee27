# SPDX-License-Identifier: GPL-2.0-or-later
# Each Documentation/kmperf*.adoc is a manual page of section 1.

MAN_PAGES := $(patsubst Documentation/%.adoc,$(BUILD)/man/%.1,$(wildcard Documentation/kmperf*.adoc))

.PHONY: man install-man
man: $(MAN_PAGES)

# A page may include any other file of its folder.
$(BUILD)/man/%.1: Documentation/%.adoc $(wildcard Documentation/*.adoc) | check-libraries
	asciidoctor -b manpage --failure-level WARN -a manmanual='kmperf manual' \
		-a mansource='kmperf $(VERSION)' -o $@ $<

install-man: $(MAN_PAGES)
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/share/man/man1 $(MAN_PAGES)
