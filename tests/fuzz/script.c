// SPDX-License-Identifier: GPL-2.0-or-later
/* A recording, through `kmperf script` and `kmperf evlist`. */
#include "util/script/script.h"

#include "tests/fuzz/fuzz.h"
#include "util/output/evlist.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const struct script_options options = {
		.hide_chains = size & 1,
		.max_stack = DEFAULT_MAX_STACK,
		.sideband = UINT64_MAX,
	};
	const struct evlist_style style = { .attributes = true, .trace_fields = true };
	AUTO(session__delete_p) struct session *session = fuzz__session(data, size);
	AUTO_FCLOSE FILE *out = fuzz__sink();
	struct error err;

	if (session) {
		output__evlist(out, &session->source->evlist, &style);
		script__run(session, &options, out, &err);
	}
	return 0;
}
