/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What modules.bpf.c sends through its ring. */
#pragma once

#include <linux/types.h>

#define MODULE_NAME_SIZE 64
#define MODULE_NOTES 4
#define MODULE_NOTE_SIZE 48
#define MODULE_PIECE_SIZE 8192

enum module_message_kind {
	MODULE_SYMBOLS, /* a piece of its ELF symbols, at their loaded addresses */
	MODULE_STRINGS, /* a piece of their names */
	MODULE_LOADED,	/* after the pieces */
	MODULE_STARTED, /* its init code is about to be freed */
};

struct module_message {
	__u64 time; /* the same in all the messages of one load */
	__u32 kind;
	__u32 size; /* of a piece */
};

struct module_piece {
	struct module_message head;
	__u8 data[MODULE_PIECE_SIZE];
};

struct module_text {
	__u64 start;
	__u64 size;
};

struct module_summary {
	struct module_message head;
	char name[MODULE_NAME_SIZE];
	struct module_text core;
	struct module_text init;
	__u64 table_bytes;			    /* of all the pieces */
	__u8 notes[MODULE_NOTES][MODULE_NOTE_SIZE]; /* how its ELF notes begin */
};
