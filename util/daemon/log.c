// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/daemon/log.h"

#include "util/base/alloc.h"
#include "util/base/text.h"

#include <time.h>

void daemon__log(const char *fmt, ...)
{
	AUTO_FREE char *text = NULL, *shown = NULL;
	struct timespec now;
	struct tm local;
	char date[32];
	va_list args;

	va_start(args, fmt);
	text = xvasprintf(fmt, args);
	va_end(args);
	shown = text__printable(text);
	clock_gettime(CLOCK_REALTIME, &now);
	strftime(date, sizeof(date), "%F %T", localtime_r(&now.tv_sec, &local));
	dprintf(STDOUT_FILENO, "[%s.%06ld] %s\n", date, now.tv_nsec / 1000, shown);
}
