// SPDX-License-Identifier: GPL-2.0-or-later
/* In a build with NO_SQLITE, this takes the place of the driver. */
#include "util/export/db.h"

struct db *db__open_sqlite(const char *path UNUSED, struct error *err)
{
	(void)error__set(err, "this kmperf was built without SQLite (NO_SQLITE or SMALL); export "
			      "with a full build");
	return NULL;
}
