// SPDX-License-Identifier: GPL-2.0-or-later
/* Types in DWARF. */
#include "util/probe/value.h"

static bool type_die(Dwarf_Die *die, Dwarf_Die *type)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type);
}

/* The length of one of an array's dimensions: 0 if it is open, -1 if there is no such. */
static s64 dimension_length(Dwarf_Die *array, unsigned int dimension)
{
	die__for_each_child(range, array)
		if (dwarf_tag(&range) == DW_TAG_subrange_type && !dimension--)
			return (u32)die__number(&range, DW_AT_count,
						die__number(&range, DW_AT_upper_bound, UINT64_MAX) +
							1);
	return -1;
}

static struct type read_target(const struct type *type)
{
	struct type row = *type;
	u64 length;

	if (type->kind != TYPE_ARRAY || dimension_length(&row.die, ++row.dimension) < 0)
		return type__of_die(&row.die);
	row.size = type__of_die(&row.die).size;
	for (unsigned int i = row.dimension;
	     (s64)(length = (u64)dimension_length(&row.die, i)) >= 0; i++)
		row.size *= length;
	return row;
}

static bool is_big_endian(Dwarf_Die *die)
{
	const char *ident = elf_getident(dwarf_getelf(dwarf_cu_getdwarf(die->cu)), NULL);

	return ident && ident[EI_DATA] == ELFDATA2MSB;
}

static struct member describe_member(Dwarf_Die *die)
{
	struct member member = { type__of_die(die),
				 8 * die__number(die, DW_AT_data_member_location, 0),
				 die__number(die, DW_AT_bit_size, 0) };
	/* Before DWARF 5, bits were counted from the most significant one of their word. */
	u64 from_top = die__number(die, DW_AT_bit_offset, 0);
	u64 word = 8 * die__number(die, DW_AT_byte_size, member.type.size);

	if (dwarf_hasattr(die, DW_AT_bit_offset))
		member.bit_offset += is_big_endian(die) ? from_top : word - from_top - member.bits;
	member.bit_offset += die__number(die, DW_AT_data_bit_offset, 0);
	return member;
}

static bool read_member(const struct type *type, const char *name, struct member *member, int depth)
{
	Dwarf_Die parent = type->die;

	die__for_each_child(die, &parent) {
		struct member outer;

		if ((dwarf_tag(&die) != DW_TAG_member && dwarf_tag(&die) != DW_TAG_inheritance) ||
		    dwarf_hasattr(&die, DW_AT_declaration))
			continue;
		outer = describe_member(&die);
		if (!strcmp(die__name(&die), name)) {
			*member = outer;
			return true;
		}
		if (!*die__name(&die) && outer.type.kind == TYPE_STRUCT && depth < MAX_TYPE_DEPTH &&
		    read_member(&outer.type, name, member, depth + 1)) {
			member->bit_offset += outer.bit_offset;
			return true;
		}
	}
	return false;
}

static char *name_of(Dwarf_Die *die, int depth)
{
	AUTO_FREE char *inner = NULL;
	Dwarf_Die type;
	int tag;

	if (depth == MAX_TYPE_DEPTH || !type_die(die, &type))
		return xstrdup("void");
	tag = dwarf_tag(&type);
	if (tag == DW_TAG_subroutine_type)
		return xstrdup("(function_type)");
	if (tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
	    tag == DW_TAG_enumeration_type)
		return xasprintf("%s %s",
				 tag == DW_TAG_structure_type ? "struct"
				 : tag == DW_TAG_union_type   ? "union"
							      : "enum",
				 die__name(&type));
	if (*die__name(&type))
		return xstrdup(die__name(&type));
	inner = name_of(&type, depth + 1);
	return xasprintf("%s%s", inner,
			 tag == DW_TAG_pointer_type ? "*"
			 : tag == DW_TAG_array_type ? "[]"
						    : "");
}

static char *read_name(const struct type *type)
{
	Dwarf_Die declared = type->declared;

	return name_of(&declared, 0);
}

struct type type__of_die(Dwarf_Die *die)
{
	static const struct type_reader reader = { read_target, read_member, read_name };
	struct type type = { .reader = &reader, .declared = *die };
	Dwarf_Word size;
	Dwarf_Die base;
	u64 encoding;

	if (!type_die(die, &type.die) || dwarf_peel_type(&type.die, &type.die))
		return type;
	type.size = dwarf_aggregate_size(&type.die, &size) ? 0 : size;
	switch (dwarf_tag(&type.die)) {
	case DW_TAG_enumeration_type:
	case DW_TAG_base_type:
		if (!type_die(&type.die, &base) || dwarf_peel_type(&base, &base))
			base = type.die;
		encoding = die__number(&base, DW_AT_encoding, DW_ATE_unsigned);
		type.is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
		type.kind = encoding == DW_ATE_float ? TYPE_OTHER : TYPE_INTEGER;
		break;
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
		type.kind = TYPE_POINTER;
		break;
	case DW_TAG_array_type:
		type.kind = TYPE_ARRAY;
		break;
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
		type.kind = TYPE_STRUCT;
		break;
	}
	return type;
}
