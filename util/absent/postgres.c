// SPDX-License-Identifier: GPL-2.0-or-later
/* In a build with NO_POSTGRES, this takes the place of the driver. */
#include "util/export/db.h"

struct db *db__open_postgres(const char *conninfo UNUSED, struct error *err)
{
	(void)error__set(err, "this kmperf was built without PostgreSQL (NO_POSTGRES or SMALL); "
			      "export with a full build");
	return NULL;
}
