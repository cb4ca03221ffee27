// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/probe/btf.h"

#include "util/probe/registers.h"

#include <bpf/btf.h>
#include <bpf/libbpf.h>

#define BTF_FOLDER "/sys/kernel/btf/"

static struct type type_of(const struct btf *btf, u32 id);

static struct type read_target(const struct type *type)
{
	const struct btf_type *raw = btf__type_by_id(type->btf, type->id);

	return type_of(type->btf, btf_is_array(raw) ? btf_array(raw)->type : raw->type);
}

static bool read_member(const struct type *type, const char *name, struct member *member, int depth)
{
	const struct btf_type *raw = btf__type_by_id(type->btf, type->id);

	for (u32 i = 0; i < btf_vlen(raw); i++) {
		const char *found =
			btf__name_by_offset(type->btf, btf_members(raw)[i].name_off) ?: "";
		struct member outer = { type_of(type->btf, btf_members(raw)[i].type),
					btf_member_bit_offset(raw, i),
					btf_member_bitfield_size(raw, i) };

		if (!strcmp(found, name)) {
			*member = outer;
			return true;
		}
		if (*found || outer.type.kind != TYPE_STRUCT || depth == MAX_TYPE_DEPTH ||
		    !read_member(&outer.type, name, member, depth + 1))
			continue;
		member->bit_offset += outer.bit_offset;
		return true;
	}
	return false;
}

static char *name_of(const struct btf *btf, u32 id, int depth)
{
	const struct btf_type *raw = id && depth < MAX_TYPE_DEPTH ? btf__type_by_id(btf, id) : NULL;
	AUTO_FREE char *inner = NULL;

	if (!raw)
		return xstrdup("void");
	if (btf_is_func_proto(raw))
		return xstrdup("(function_type)");
	if (!btf_is_ptr(raw) && !btf_is_mod(raw))
		return xasprintf("%s%s",
				 btf_is_union(raw)			 ? "union "
				 : btf_is_any_enum(raw)			 ? "enum "
				 : btf_is_struct(raw) || btf_is_fwd(raw) ? "struct "
									 : "",
				 btf__name_by_offset(btf, raw->name_off) ?: "");
	inner = name_of(btf, raw->type, depth + 1);
	return xasprintf("%s%s", inner, btf_is_ptr(raw) ? "*" : "");
}

static char *read_name(const struct type *type)
{
	return name_of(type->btf, type->declared_id, 0);
}

static struct type type_of(const struct btf *btf, u32 id)
{
	static const struct type_reader reader = { read_target, read_member, read_name };
	struct type type = { .reader = &reader, .btf = btf, .declared_id = id };
	int plain = btf__resolve_type(btf, id);
	const struct btf_type *raw = plain > 0 ? btf__type_by_id(btf, (u32)plain) : NULL;
	s64 size = btf__resolve_size(btf, id);

	if (!raw)
		return type;
	type.id = (u32)plain;
	type.size = (u64)MAX(size, 0);
	type.kind = btf_is_int(raw) || btf_is_any_enum(raw) ? TYPE_INTEGER
		    : btf_is_ptr(raw)			    ? TYPE_POINTER
		    : btf_is_array(raw)			    ? TYPE_ARRAY
		    : btf_is_composite(raw)		    ? TYPE_STRUCT
							    : TYPE_OTHER;
	type.is_signed = btf_is_int(raw) ? btf_int_encoding(raw) & BTF_INT_SIGNED
					 : btf_is_any_enum(raw) && btf_kflag(raw);
	return type;
}

static const struct btf *open_btf(struct binary *binary)
{
	AUTO_FREE char *path = xasprintf(BTF_FOLDER "%s", binary->name);
	libbpf_print_fn_t print;

	if (binary->btf || !binary->is_running)
		return binary->btf;
	print = libbpf_set_print(NULL);
	binary->base_btf = binary->base_btf ?: btf__parse_raw(BTF_FOLDER "vmlinux");
	if (binary->kind == BINARY_KERNEL)
		binary->btf = steal(binary->base_btf);
	else if (binary->base_btf)
		binary->btf = btf__parse_raw_split(path, binary->base_btf);
	libbpf_set_print(print);
	return binary->btf;
}

void binary__close_btf(struct binary *binary)
{
	btf__free(binary->btf);
	btf__free(binary->base_btf);
}

/* A clone such as f.isra.0 is not found, which is right: its parameters are not those of f. */
static const struct btf_type *find_prototype(struct binary *binary, const struct point *point,
					     struct error *err)
{
	const struct btf *btf = open_btf(binary);
	const struct btf_type *found = NULL;
	u32 first = binary->base_btf ? btf__type_cnt(binary->base_btf) : 1;

	for (u32 id = first; btf && point->is_entry && id < btf__type_cnt(btf); id++) {
		const struct btf_type *raw = btf__type_by_id(btf, id);

		if (!btf_is_func(raw) ||
		    strcmp(btf__name_by_offset(btf, raw->name_off) ?: "", point->function) != 0)
			continue;
		if (found && found != btf__type_by_id(btf, raw->type)) {
			error__format(err, ERROR_PLAIN, "BTF has several functions called %s",
				      point->function);
			return NULL;
		}
		found = btf__type_by_id(btf, raw->type);
	}
	if (!found && !binary__need_dwarf(binary, "variables", err))
		error__format(err, ERROR_PLAIN, "%s has no debug information", point->function);
	return found;
}

int btf_parameters__names(struct binary *binary, const struct point *point, struct strlist *names,
			  struct error *err)
{
	const struct btf_type *prototype = find_prototype(binary, point, err);

	for (u32 i = 0; prototype && i < btf_vlen(prototype); i++)
		if (btf_params(prototype)[i].name_off)
			strlist__add(names, btf__name_by_offset(binary->btf,
								btf_params(prototype)[i].name_off)
						    ?: "");
	return prototype ? 0 : -1;
}

int btf_parameters__locate(struct binary *binary, const struct point *point, const char *name,
			   struct value *value, struct error *err)
{
	const struct btf_type *prototype = find_prototype(binary, point, err);
	u64 word = binary->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
	bool one_each; /* a wide value moves the parameters after it; a wide result, all */

	if (!prototype)
		return -1;
	value->type = type_of(binary->btf, prototype->type);
	one_each = value->type.kind != TYPE_STRUCT || value->type.size <= (word == 8 ? 16 : 0);
	for (u32 i = 0; i < btf_vlen(prototype); i++) {
		const struct btf_param *parameter = &btf_params(prototype)[i];

		value->type = type_of(binary->btf, parameter->type);
		one_each &= value->type.size && value->type.size <= word;
		if (strcmp(btf__name_by_offset(binary->btf, parameter->name_off) ?: "", name) != 0)
			continue;
		value->fetch =
			one_each ? register__of_argument(&binary->header, true, i + 1) : NULL;
		return value->fetch ? 0 : error__set(err, "BTF does not tell where it is passed");
	}
	return error__set(err,
			  "there is no such parameter, and other variables need debug information");
}
