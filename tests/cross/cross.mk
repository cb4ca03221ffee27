# SPDX-License-Identifier: GPL-2.0-or-later
# `make test-cross` makes the small build for each machine of CROSS, and runs CROSS_T on it under qemu-user.

CROSS ?= s390x-linux-gnu arm-linux-gnueabihf
CROSS_T ?= $(addprefix tests/,kmem-corpus.t forms.t)
CROSS_LIBRARIES := libc6-dev libiberty-dev $(REQUIRED_PACKAGES)

cross_root = $(abspath $(BUILD)/sysroot/$(1))
# The compiler has the headers of another release of libc, which must not mix with the sysroot's.
cross_cc = $(1)-gcc --sysroot=$(call cross_root,$(1)) -isystem =/usr/include/$(1) -isystem =/usr/include

.PHONY: test-cross deps-cross
deps-cross: | $(filter deps deps-dev,$(MAKECMDGOALS))
	@$(call install_missing,qemu-user dpkg-dev $(CROSS:%=gcc-%))

$(BUILD)/sysroot/%/usr/include/libelf.h: | deps-cross
	tests/cross/fetch-sysroot $* $(call cross_root,$*) $(CROSS_LIBRARIES)

.PRECIOUS: $(BUILD)/sysroot/%/usr/include/libelf.h

test-cross: $(CROSS:%=test-cross-%)

# The tests find a script named kmperf, which starts the emulator.
test-cross-%: $(BUILD)/sysroot/%/usr/include/libelf.h | deps-cross
	@PKG_CONFIG_SYSROOT_DIR=$(call cross_root,$*) \
		PKG_CONFIG_LIBDIR=$(call cross_root,$*)/usr/lib/$*/pkgconfig:$(call cross_root,$*)/usr/share/pkgconfig \
		$(MAKE) --no-print-directory O=$(BUILD)/$* SMALL=1 CC='$(call cross_cc,$*)' all
	@mkdir -p $(BUILD)/$*/emulated
	@printf '#!/bin/sh\nexec qemu-%s -L "%s" "%s" "$$@"\n' $(firstword $(subst -, ,$*)) \
		$(call cross_root,$*) $(abspath $(BUILD)/$*/kmperf) >$(BUILD)/$*/emulated/kmperf
	@chmod +x $(BUILD)/$*/emulated/kmperf
	KMPERF_EMULATED=1 KMPERF_BUILD=$(BUILD)/$*/emulated KMPERF_OBJECTS=$(BUILD)/$* \
		tests/bin/run-tests $(PROVE_FLAGS) $(CROSS_T)
