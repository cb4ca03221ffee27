// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/probe/registers.h"

#include "util/base/strlist.h"

#ifndef EM_LOONGARCH
#define EM_LOONGARCH 258
#endif

static const struct machine {
	int id;
	const char *prefix; /* of the first `numbered` */
	unsigned int numbered;
	const char *names; /* of those that follow */
	unsigned int nr_arguments;
	u8 arguments[8];
	int first_slot; /* of the stack, for further arguments; -1 if not known */
} machines[] = {
	{ EM_X86_64,
	  "",
	  0,
	  "ax dx cx bx si di bp sp r8 r9 r10 r11 r12 r13 r14 r15",
	  6,
	  { 5, 4, 1, 2, 8, 9 },
	  1 },
	{ EM_386, "", 0, "ax cx dx bx sp bp si di", 3, { 0, 2, 1 }, 1 },
	{ EM_AARCH64, "x", 30, "lr sp", 8, { 0, 1, 2, 3, 4, 5, 6, 7 }, 0 },
	{ EM_ARM, "r", 11, "fp ip sp lr pc", 4, { 0, 1, 2, 3 }, 0 },
	{ EM_PPC64, "gpr", 32, "", 8, { 3, 4, 5, 6, 7, 8, 9, 10 }, -1 },
	{ EM_PPC, "gpr", 32, "", 8, { 3, 4, 5, 6, 7, 8, 9, 10 }, -1 },
	{ EM_S390, "r", 16, "", 5, { 2, 3, 4, 5, 6 }, -1 },
	{ EM_LOONGARCH, "r", 32, "", 8, { 4, 5, 6, 7, 8, 9, 10, 11 }, 0 },
	{ EM_RISCV,
	  "",
	  0,
	  "zero ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 "
	  "s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 t3 t4 t5 t6",
	  8,
	  { 10, 11, 12, 13, 14, 15, 16, 17 },
	  0 },
};

static const struct machine *find_machine(const GElf_Ehdr *header)
{
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++)
		if (machines[i].id == header->e_machine)
			return &machines[i];
	return NULL;
}

char *register__name(const GElf_Ehdr *header, u64 number)
{
	const struct machine *machine = find_machine(header);
	AUTO(strlist__exit) struct strlist names = { 0 };

	if (!machine)
		return NULL;
	if (number < machine->numbered)
		return xasprintf("%%%s%llu", machine->prefix, number);
	strlist__split(&names, machine->names, " ");
	number -= machine->numbered;
	return number < names.nr ? xasprintf("%%%s", names.at[number]) : NULL;
}

char *register__of_argument(const GElf_Ehdr *header, bool in_kernel, u64 n)
{
	const struct machine *machine = find_machine(header);
	unsigned int in_registers;

	if (!machine || !n)
		return NULL;
	/* On i386, only the kernel passes arguments in registers. */
	in_registers = machine->id == EM_386 && !in_kernel ? 0 : machine->nr_arguments;
	if (n <= in_registers)
		return register__name(header, machine->arguments[n - 1]);
	if (machine->first_slot < 0)
		return NULL;
	return xasprintf("$stack%llu", n - in_registers - 1 + (u64)machine->first_slot);
}
