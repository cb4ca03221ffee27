# SPDX-License-Identifier: GPL-2.0-or-later
# The encoder of pprof's messages is generated, unless the build has NO_PPROF.

ifeq ($(filter PPROF,$(LEFT_OUT)),)
PPROF_CODE := $(BUILD)/generated/pprof.pb-c
UTIL_OBJECTS += $(PPROF_CODE).o
ALL_CPPFLAGS += -isystem $(BUILD)/generated

$(PPROF_CODE).c: util/output/pprof.proto | check-libraries
	@mkdir -p $(@D)
	@protoc-c --proto_path=$(<D) --c_out=$(@D) $<

$(PPROF_CODE).o: $(PPROF_CODE).c
	@$(CC) $(ALL_CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(BUILD)/util/output/pprof.o $(BUILD)/lint/util/output/pprof.c.tidy: $(PPROF_CODE).c
endif
