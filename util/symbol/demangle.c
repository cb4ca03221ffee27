// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/symbol/demangle.h"

#include "util/base/alloc.h"

#include <setjmp.h>
#include <string.h>

/* Keeps out libiberty.h, whose xmemdup() is not ours. */
#define LIBIBERTY_H
#include <libiberty/ansidecl.h>
#include <libiberty/demangle.h>

/* Back references let a short name stand for an exponentially long one. */
#define MAX_DEMANGLED 8192

struct demangled {
	char text[MAX_DEMANGLED];
	size_t size;
	jmp_buf too_long;
};

static void append(const char *text, size_t size, void *ctx)
{
	struct demangled *out = ctx;

	if (size > sizeof(out->text) - out->size)
		longjmp(out->too_long, 1);
	memcpy(out->text + out->size, text, size);
	out->size += size;
}

static bool expand(const char *name, struct demangled *out)
{
	if (setjmp(out->too_long))
		return false;
	/* Rust's older names are valid C++ names too, so it goes first. */
	if (rust_demangle_callback(name, DMGL_NO_OPTS, append, out))
		return true;
	out->size = 0;
	return cplus_demangle_v3_callback(name, DMGL_NO_OPTS, append, out);
}

char *demangle(const char *name)
{
	const char *suffix = strchrnul(name, '@');
	AUTO_FREE char *stem = xstrndup(name, (size_t)(suffix - name));
	struct demangled out = { .size = 0 };

	return expand(stem, &out) ? xasprintf("%.*s%s", (int)out.size, out.text, suffix)
				  : xstrdup(name);
}
