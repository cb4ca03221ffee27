// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/script/trace.h"

#include "util/base/parse.h"
#include "util/script/raw.h"
#include "util/script/vet.h"

#include <event-parse.h>

/* Zeros after the copy of a payload, which end any string in it. */
#define PAYLOAD_SLACK 32

struct prepared {
	struct raw_fields raw;
	struct extents extents;
	struct tep_event *event; /* NULL: only raw */
	int long_size;
};

struct trace_printer {
	const struct tracing *tracing;
	bool swap;
	trace_namer *namer;
	void *ctx;
	struct tep_handle *tep;
	struct trace_seq text;
	struct buffer payload;
	VEC(struct prepared) prepared; /* an index plus one is the id that libtraceevent knows */
	struct map id_of_format;
};

static char *name_function(void *ctx, u64 *address, char **module)
{
	struct trace_printer *printer = ctx;

	*module = NULL;
	return *address ? (char *)printer->namer(printer->ctx, address) : NULL;
}

/* The kernel's constant strings, which a payload gives by address: `0xADDRESS : "TEXT"`. */
static void register_strings(struct tep_handle *tep, const char *table)
{
	AUTO_FREE char *copy = xstrdup(table);
	char *rest = copy;
	const char *line;
	u64 address;

	while ((line = strsep(&rest, "\n"))) {
		line += starts_with(line, "0x") ? 2 : 0;
		/* libtraceevent looks at the last three characters, however few there are. */
		if (scan_u64(&line, 16, &address) && starts_with(line, " : \"") &&
		    strlen(line) >= strlen(" : \"..\""))
			tep_register_print_string(tep, line + strlen(" : "), address);
	}
}

struct trace_printer *trace_printer__new(const struct tracing *tracing, bool swap,
					 trace_namer *namer, void *ctx)
{
	struct trace_printer *printer = xcalloc(1, sizeof(*printer));

	*printer = (struct trace_printer){ tracing, swap, namer, ctx, must_have(tep_alloc()) };
	tep_set_local_bigendian(printer->tep, HOST_BIG_ENDIAN);
	tep_set_file_bigendian(printer->tep, HOST_BIG_ENDIAN != swap);
	tep_set_function_resolver(printer->tep, name_function, printer);
	if (tracing->printk)
		register_strings(printer->tep, tracing->printk);
	trace_seq_init(&printer->text);
	return printer;
}

void trace_printer__delete(struct trace_printer *printer)
{
	vec__for_each(prepared, &printer->prepared) {
		raw_fields__exit(&prepared->raw);
		vec__exit(&prepared->extents);
	}
	vec__exit(&printer->prepared);
	map__exit(&printer->id_of_format);
	buffer__exit(&printer->payload);
	trace_seq_destroy(&printer->text);
	tep_reset_function_resolver(printer->tep);
	tep_free(printer->tep);
	free(printer);
}

/* Written afresh, so that libtraceevent sees the very fields whose bounds are checked. */
static void restate(const struct format *format, size_t id, struct buffer *out)
{
	buffer__printf(out,
		       "name: event\nID: %zu\nformat:\n"
		       "\tfield:u16 common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n",
		       id);
	vec__for_each(field, &format->fields) {
		if (field__is_located(field))
			buffer__printf(out, "\tfield:__%s_loc char[] %s",
				       field->kind == FIELD_REL_LOC ? "rel" : "data", field->name);
		else if (field->kind == FIELD_ARRAY)
			buffer__printf(out, "\tfield:char %s[%u]", field->name, field->count);
		else
			buffer__printf(out, "\tfield:int %s", field->name);
		buffer__printf(out, ";\toffset:%u;\tsize:%u;\tsigned:%d;\n", field->offset,
			       field->size, field->is_signed);
	}
	buffer__printf(out, "\nprint fmt:%s", format->print);
}

/*
 * Judged on libtraceevent's own tree, since its idea of precedence is not C's.
 * NOLINTNEXTLINE(misc-no-recursion): the vetting has bounded the depth. */
static bool may_divide_by_zero(const struct tep_print_arg *arg)
{
	switch (arg ? arg->type : TEP_PRINT_NULL) {
	case TEP_PRINT_OP:
		if (strchr("/%", *arg->op.op) && (arg->op.right->type != TEP_PRINT_ATOM ||
						  !strtoull(arg->op.right->atom.atom, NULL, 0)))
			return true;
		return may_divide_by_zero(arg->op.left) || may_divide_by_zero(arg->op.right);
	case TEP_PRINT_TYPE:
		return may_divide_by_zero(arg->typecast.item);
	case TEP_PRINT_FLAGS:
		return may_divide_by_zero(arg->flags.field);
	case TEP_PRINT_SYMBOL:
		return may_divide_by_zero(arg->symbol.field);
	default:
		return false;
	}
}

/* Turns the argument into "ARGUMENT OPERATOR NUMBER", in place, since the library points at it. */
static void apply(struct tep_print_arg *arg, const char *operator, u64 number)
{
	struct tep_print_arg *left = xcalloc(1, sizeof(*left)), *right = xcalloc(1, sizeof(*right));

	*left = *arg;
	left->next = NULL;
	right->type = TEP_PRINT_ATOM;
	right->atom.atom = xasprintf("%llu", number);
	arg->type = TEP_PRINT_OP;
	arg->op = (struct tep_print_arg_op){ xstrdup(operator), .left = left, .right = right };
}

/* C widens a signed char or short to an int for printing, and libtraceevent does not. */
static void extend_sign(struct tep_print_arg *arg, const struct format *format)
{
	const struct field *field =
		arg->type == TEP_PRINT_FIELD ? format__field(format, arg->field.name) : NULL;

	if (!field || field->kind != FIELD_INTEGER || !field->is_signed ||
	    (field->size != sizeof(u8) && field->size != sizeof(u16)))
		return;
	apply(arg, "+", BIT(field->size * 8 - 1));
	apply(arg, "&", BIT(field->size * 8) - 1);
	apply(arg, "-", BIT(field->size * 8 - 1));
}

static struct tep_event *parse(struct tep_handle *tep, const struct format *format, size_t id)
{
	AUTO(buffer__exit) struct buffer text = { 0 };
	struct tep_event *event = NULL;

	restate(format, id, &text);
	if (tep_parse_format(tep, &event, buffer__string(&text), text.nr, "system") || !event ||
	    event->flags)
		return NULL;
	for (struct tep_print_arg *arg = event->print_fmt.args; arg; arg = arg->next) {
		if (may_divide_by_zero(arg))
			return NULL;
		extend_sign(arg, format);
	}
	return event;
}

/* The recorder's word size may differ from the kernel's, so the fields are asked first. */
static int long_size(const struct tracing *tracing, const struct format *format)
{
	vec__for_each(field, &format->fields)
		if (field->kind == FIELD_INTEGER &&
		    (strchr(field->type, '*') || !strcmp(field->type, "unsigned long")))
			return field->size == sizeof(u32) ? sizeof(u32) : sizeof(u64);
	return tracing->long_size == sizeof(u32) ? sizeof(u32) : sizeof(u64);
}

static struct prepared *prepare(struct trace_printer *printer, const struct format *format)
{
	size_t id = map__get(&printer->id_of_format, (uintptr_t)format);
	struct prepared *prepared;

	if (id)
		return &printer->prepared.at[id - 1];
	prepared = vec__add(&printer->prepared);
	id = printer->prepared.nr;
	map__put(&printer->id_of_format, (uintptr_t)format, id);
	raw_fields__init(&prepared->raw, format);
	prepared->long_size = long_size(printer->tracing, format);
	tep_set_long_size(printer->tep, prepared->long_size);
	if (id <= UINT16_MAX && vet__print_format(format, &prepared->extents))
		prepared->event = parse(printer->tep, format, id);
	return prepared;
}

/* Leaves the text in the printer. */
static bool run_print_format(struct trace_printer *printer, struct prepared *prepared,
			     const u8 *payload, u32 size)
{
	struct buffer *copy = &printer->payload;
	u16 id = load_u16(&(u16){ prepared->event->id }, printer->swap);
	struct tep_record record = { .size = (int)size };

	copy->nr = 0;
	buffer__put(copy, payload, size);
	buffer__zeros(copy, PAYLOAD_SLACK);
	/* libtraceevent picks the format by the payload's first field. */
	record.data = memcpy(copy->at, &id, sizeof(id));
	if (size < sizeof(u32) || !vet__payload(prepared->raw.format, &prepared->extents,
						cursor__over(copy->at, size, printer->swap)))
		return false;
	tep_set_long_size(printer->tep, prepared->long_size);
	trace_seq_reset(&printer->text);
	tep_print_event(printer->tep, &printer->text, &record, "%s", TEP_PRINT_INFO);
	if (prepared->event->flags)
		prepared->event = NULL;
	return prepared->event;
}

bool trace_printer__spell(struct trace_printer *printer, const struct format *format,
			  const u8 *payload, u32 size, struct buffer *out)
{
	struct prepared *prepared = prepare(printer, format);
	const struct trace_seq *text = &printer->text;

	if (!prepared->event || !run_print_format(printer, prepared, payload, size)) {
		raw_fields__spell(&prepared->raw, cursor__over(payload, size, printer->swap), out);
		return false;
	}
	buffer__put(out, text->buffer,
		    text->len - (text->len && text->buffer[text->len - 1] == '\n'));
	return true;
}
