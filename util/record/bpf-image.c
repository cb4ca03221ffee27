// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/record/bpf-image.h"

#include <bpf/libbpf.h>
#include <errno.h>

struct bpf_object *bpf_image__open_bytes(const char *start, const char *end, struct error *err)
{
	struct bpf_object *object;

	/* libbpf's own account, with the verifier's, is for those who ask for it. */
	if (!getenv("KMPERF_BPF_DEBUG"))
		libbpf_set_print(NULL);
	object = bpf_object__open_mem(start, (size_t)(end - start), NULL);
	if (!object)
		error__format(err, ERROR_ERRNO, "cannot open a built-in BPF program");
	return object;
}

int bpf_image__load(struct bpf_object *object, struct error *err)
{
	int cause;

	if (access("/sys/kernel/btf/vmlinux", F_OK))
		return error__set(err, "this kernel has no BTF (CONFIG_DEBUG_INFO_BTF)");
	cause = -bpf_object__load(object);
	if (cause == EPERM)
		return error__set(err, "loading BPF needs root, or CAP_BPF with CAP_PERFMON, and a "
				       "kernel that is not locked down");
	if (cause == ENOSYS)
		return error__set(err, "this kernel has no BPF (CONFIG_BPF_SYSCALL)");
	errno = cause;
	return cause ? error__sys(
			       err,
			       "the kernel refuses the BPF program (KMPERF_BPF_DEBUG=1 shows why)")
		     : 0;
}
