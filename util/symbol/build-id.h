// SPDX-License-Identifier: GPL-2.0-or-later
/* GNU build ids, which tell whether two files come from one build. */
#pragma once

#include "util/base/types.h"

#define BUILD_ID_MAX 20

struct build_id {
	u8 bytes[BUILD_ID_MAX]; /* zero past `size` */
	u8 size;		/* 0: unknown */
};

struct build_id_text {
	char text[2 * BUILD_ID_MAX + 1];
};

struct build_id build_id__from(const void *bytes, size_t size);
/* An unknown id equals nothing. Old recordings pad short ids with zeros; that is allowed for. */
bool build_id__equal(const struct build_id *a, const struct build_id *b);

static inline bool build_id__contradicts(const struct build_id *a, const struct build_id *b)
{
	return a->size && b->size && !build_id__equal(a, b);
}

struct build_id_text build_id__text(const struct build_id *id);

/* Each of these gives an unknown id where there is none to read. */
struct build_id build_id__of_notes(const void *notes, size_t size, bool swap);
struct build_id build_id__of_notes_file(const char *path);
struct build_id build_id__of_text(const char *hex);
struct build_id build_id__of_running_kernel(void);
struct build_id build_id__of_running_module(const char *name);
struct build_id build_id__of_file(const char *path);
