// SPDX-License-Identifier: GPL-2.0-or-later
/* In a build with NO_CURSES, this takes the place of the screen. */
#include "util/ui/screen.h"

void screen_page__exit(struct screen_page *page)
{
	strlist__exit(&page->heading);
	strlist__exit(&page->lines);
}

bool screen__possible(void)
{
	return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
}

int screen__open(struct screen *screen UNUSED, bool colour UNUSED, struct error *err)
{
	return error__set(err, "this kmperf was built without a screen (NO_CURSES or SMALL); ask "
			       "for text with --batch, --stdio or --notui");
}

/* The rest only ever get a screen that is closed. */
void screen__close(struct screen *screen UNUSED)
{
}

int screen__key(struct screen *screen UNUSED, int timeout_ms UNUSED)
{
	return SCREEN_QUIT;
}

void screen__draw(struct screen *screen UNUSED, const struct screen_page *page UNUSED)
{
}

int screen__columns(const struct screen *screen UNUSED)
{
	return 0;
}

void screen__ask(struct screen *screen UNUSED, const char *question UNUSED,
		 const char *offered UNUSED)
{
}

void screen__say(struct screen *screen UNUSED, const char *fmt UNUSED, ...)
{
}

void screen__help(struct screen *screen UNUSED, const char *text UNUSED)
{
}
