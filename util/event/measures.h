/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a sample says of a memory access or a transaction. */
#pragma once

#include "util/event/sample.h"

/* Each is 0 if it was not recorded. */
struct measures {
	u64 address;
	u64 weight;
	u64 data_source;
	u64 transaction;
};

struct measures sample__measures(const struct sample *sample);
