// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/event/measures.h"

#define WEIGHTS (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT)
/* PERF_SAMPLE_BRANCH_COUNTERS, of Linux 6.8: one more word for each branch. */
#define BRANCH_COUNTERS BIT(19)

static void skip_branches(struct cursor *c, u64 branch_type)
{
	u64 count = cursor__u64(c);

	if (branch_type & PERF_SAMPLE_BRANCH_HW_INDEX)
		cursor__u64(c);
	cursor__array(c, count,
		      sizeof(struct perf_branch_entry) +
			      (branch_type & BRANCH_COUNTERS ? sizeof(u64) : 0));
}

struct measures sample__measures(const struct sample *sample)
{
	const struct perf_event_attr *attr = &sample->evsel->attr;
	struct cursor c = { sample->rest, record__at(sample->record, sample->swap).body.end,
			    sample->swap };
	u64 type = attr->sample_type, stack_size;
	struct measures found = { 0 };

	if (sample->evsel->layout.addr)
		found.address = load_u64(sample->record + sample->evsel->layout.addr, sample->swap);
	if (type & PERF_SAMPLE_BRANCH_STACK)
		skip_branches(&c, attr->branch_sample_type);
	if ((type & PERF_SAMPLE_REGS_USER) && cursor__u64(&c) != PERF_SAMPLE_REGS_ABI_NONE)
		cursor__array(&c, __builtin_popcountll(attr->sample_regs_user), sizeof(u64));
	if ((type & PERF_SAMPLE_STACK_USER) && (stack_size = cursor__u64(&c))) {
		cursor__take(&c, stack_size);
		cursor__u64(&c);
	}
	if (type & WEIGHTS)
		found.weight =
			cursor__u64(&c) & (type & PERF_SAMPLE_WEIGHT ? UINT64_MAX : UINT32_MAX);
	if (type & PERF_SAMPLE_DATA_SRC)
		found.data_source = cursor__u64(&c);
	if (type & PERF_SAMPLE_TRANSACTION)
		found.transaction = cursor__u64(&c);
	return found;
}
