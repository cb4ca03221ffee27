// SPDX-License-Identifier: GPL-2.0-or-later
/* What every BPF program here begins with. The kernel's types are declared by hand, and fitted by
 * CO-RE. */
#pragma once

#if defined(BPF_FOR_x86_64)
#define __TARGET_ARCH_x86
#elif defined(BPF_FOR_aarch64)
#define __TARGET_ARCH_arm64
#endif

#include <linux/types.h>

#include <linux/bpf.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>
#include <stdbool.h>
#include <stddef.h>

#define KERNEL_TYPE __attribute__((preserve_access_index))

char program_license[] SEC("license") = "GPL";
