# SPDX-License-Identifier: GPL-2.0-or-later
# Each NAME.bpf.c is compiled for BPF and linked in as the bytes from bpf_image_NAME.

BPF_CC ?= clang
BPF_SOURCES := $(filter-out $(UNUSED_SOURCES),$(wildcard util/record/bpf/*.bpf.c))
BPF_IMAGES := $(BPF_SOURCES:%.c=$(BUILD)/%.image.o)

# The program runs in the kernel that $(CC) builds for.
BPF_MACHINE = $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
BPF_ORDER = $(if $(filter 4321,$(shell echo __BYTE_ORDER__ | $(CC) -E -P -)),eb,el)
BPF_FLAGS = -target bpf$(BPF_ORDER) -DBPF_FOR_$(BPF_MACHINE) -iquote . \
	-idirafter /usr/include/$(shell $(CC) -print-multiarch) -std=gnu11

$(BUILD)/%.bpf.o: %.bpf.c | check-libraries
	@command -v $(BPF_CC) >/dev/null || { echo "clang is missing: install it, or run 'make deps'" >&2; exit 1; }
	@mkdir -p $(@D)
	$(if $(V),,@echo '  BPF $<' && )$(BPF_CC) $(BPF_FLAGS) -O2 -g -fdebug-prefix-map=$(CURDIR)=. -Wall \
		$(if $(WERROR),-Werror) -MMD -MP -c -o $@ $<

$(BUILD)/%.bpf.image.o: $(BUILD)/%.bpf.o
	@printf '%s\n' '.section .rodata' '.balign 8' '.globl bpf_image_$(*F), bpf_image_$(*F)_end' \
		'bpf_image_$(*F): .incbin "$<"' 'bpf_image_$(*F)_end:' | \
		$(CC) -c -x assembler -Wa,--noexecstack -o $@ -

.SECONDARY: $(BPF_IMAGES:.image.o=.o)
-include $(BPF_IMAGES:.image.o=.d)
