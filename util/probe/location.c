// SPDX-License-Identifier: GPL-2.0-or-later
/* DWARF's location expressions, as far as a probe can follow them. */
#include "util/probe/registers.h"
#include "util/probe/value.h"

/* The endbr64 and the call of __fentry__ that start a kernel function. */
#define FENTRY_SIZE 9

struct evaluation {
	const struct binary *binary;
	struct point *point;
	struct value *value;
	struct error *err;
};

static int too_complex(const struct evaluation *e)
{
	return error__set(e->err, "the compiler keeps it in a form that a probe cannot read here");
}

static int set_register(const struct evaluation *e, u64 number)
{
	e->value->fetch = register__name(&e->binary->header, number);
	return e->value->fetch ? 0
			       : error__set(e->err, "it is in a register that a probe cannot read");
}

static int set_constant(const struct evaluation *e, u64 number)
{
	e->value->fetch = xasprintf("\\%lld", (s64)number);
	return 0;
}

static bool is_register(const Dwarf_Op *op, u64 *number)
{
	*number = op->atom == DW_OP_regx ? op->number : (u64)op->atom - DW_OP_reg0;
	return op->atom == DW_OP_regx || *number < 32;
}

static int set_relative(const struct evaluation *e, const Dwarf_Op *op)
{
	bool extended = op->atom == DW_OP_bregx;

	if (!extended && (op->atom < DW_OP_breg0 || op->atom > DW_OP_breg31))
		return too_complex(e);
	e->value->where = VALUE_MEMORY;
	e->value->offset = (s64)((u64)e->value->offset + (extended ? op->number2 : op->number));
	return set_register(e, extended ? op->number : (u64)op->atom - DW_OP_breg0);
}

static int set_frame_address(const struct evaluation *e)
{
	Dwfl_Module *module = e->binary->debug.module;
	Dwarf_CFI *loaded = e->binary->file.elf ? dwarf_getcfi_elf(e->binary->file.elf) : NULL;
	Dwarf_Addr bias;
	Dwarf_CFI *tables[] = { dwfl_module_dwarf_cfi(module, &bias),
				dwfl_module_eh_cfi(module, &bias),
				e->binary->kind == BINARY_PROGRAM ? loaded : NULL };
	int result = 1;

	/* A separate debug file has no .eh_frame, which is why the program's own comes last. */
	for (size_t i = 0; i < ARRAY_SIZE(tables) && result > 0; i++) {
		AUTO_FREE Dwarf_Frame *frame = NULL;
		Dwarf_Op *ops;
		size_t count;

		if (!dwarf_cfi_addrframe(tables[i], e->point->address, &frame) &&
		    !dwarf_frame_cfa(frame, &ops, &count) && count == 1)
			result = set_relative(e, ops);
	}
	dwarf_cfi_end(loaded);
	return result > 0 ? too_complex(e) : result;
}

static int set_in_frame(const struct evaluation *e, u64 offset)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;
	u64 number;

	e->value->where = VALUE_MEMORY;
	e->value->offset = (s64)offset;
	if (dwarf_getlocation_addr(
		    dwarf_attr(&e->point->scopes.at[0], DW_AT_frame_base, &attribute),
		    e->point->address, &ops, &count, 1) != 1 ||
	    count != 1)
		return too_complex(e);
	if (ops->atom == DW_OP_call_frame_cfa)
		return set_frame_address(e);
	return is_register(ops, &number) ? set_register(e, number) : set_relative(e, ops);
}

static int set_object(const struct evaluation *e, Dwarf_Attribute *attribute, Dwarf_Op *op)
{
	Dwarf_Addr address = op->number;
	Dwarf_Attribute indexed;
	u64 number;

	if (is_register(op, &number))
		return set_register(e, number);
	if (op->atom == DW_OP_fbreg)
		return set_in_frame(e, op->number);
	if (op->atom != DW_OP_addr && op->atom != DW_OP_addrx)
		return set_relative(e, op);
	if (op->atom == DW_OP_addrx &&
	    (dwarf_getlocation_attr(attribute, op, &indexed) || dwarf_formaddr(&indexed, &address)))
		return too_complex(e);
	e->value->where = VALUE_STATIC;
	e->value->address = address;
	return 0;
}

/* An operation whose result is the value itself. */
static int set_computed(const struct evaluation *e, Dwarf_Attribute *attribute, Dwarf_Op *op)
{
	Dwarf_Attribute inner;
	size_t count;
	u64 number;

	if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
		return set_constant(e, (u64)op->atom - DW_OP_lit0);
	if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
		return set_constant(e, op->number);
	if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31 && !op->number)
		return set_register(e, (u64)op->atom - DW_OP_breg0);
	if (op->atom != DW_OP_entry_value && op->atom != DW_OP_GNU_entry_value)
		return too_complex(e);
	if (!e->point->is_entry)
		return error__set(e->err, "it is optimized out here");
	if (dwarf_getlocation_attr(attribute, op, &inner) ||
	    dwarf_getlocation(&inner, &op, &count) || count != 1 || !is_register(op, &number))
		return too_complex(e);
	return set_register(e, number);
}

int location__evaluate(const struct binary *binary, struct point *point, Dwarf_Die *variable,
		       struct value *value, struct error *err)
{
	const struct evaluation e = { binary, point, value, err };
	/* GCC may describe a parameter only from after that call, which changes no register. */
	u64 slack = point->is_entry && binary->kind != BINARY_PROGRAM &&
				    binary->header.e_machine == EM_X86_64 &&
				    dwarf_tag(variable) == DW_TAG_formal_parameter
			    ? FENTRY_SIZE
			    : 0;
	Dwarf_Attribute attribute;
	Dwarf_Word constant;
	size_t count = 0;
	Dwarf_Op *ops;
	u64 number;

	if (!dwarf_formudata(dwarf_attr_integrate(variable, DW_AT_const_value, &attribute),
			     &constant))
		return set_constant(&e, constant);
	if (!dwarf_attr_integrate(variable, DW_AT_location, &attribute))
		return error__set(err, "it is optimized out");
	for (u64 past = 0; !count && past <= slack; past++)
		if (dwarf_getlocation_addr(&attribute, point->address + past, &ops, &count, 1) !=
			    1 ||
		    (past && (count != 1 || !is_register(ops, &number))))
			count = 0;
	if (!count)
		return error__set(err, "it is optimized out here");
	if (count == 2 && ops[1].atom == DW_OP_stack_value)
		return set_computed(&e, &attribute, ops);
	return count == 1 ? set_object(&e, &attribute, ops) : too_complex(&e);
}
