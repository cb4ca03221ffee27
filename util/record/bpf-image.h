// SPDX-License-Identifier: GPL-2.0-or-later
/* The BPF objects that are built into the program: one for each util/record/bpf/NAME.bpf.c. */
#pragma once

#include "util/base/alloc.h"
#include "util/base/error.h"

struct bpf_object;

#define DECLARE_BPF_IMAGE(name) extern const char bpf_image_##name[], bpf_image_##name##_end[]
/* Parses it, without loading. Close it with bpf_object__close(). */
#define bpf_image__open(name, err)                                                                 \
	bpf_image__open_bytes(bpf_image_##name, bpf_image_##name##_end, err)

struct bpf_object *bpf_image__open_bytes(const char *start, const char *end, struct error *err);
/* Loads the programs that are set to. The error says what this kernel or user lacks. */
int bpf_image__load(struct bpf_object *object, struct error *err);
