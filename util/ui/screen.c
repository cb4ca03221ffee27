// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/ui/screen.h"

#include "util/base/text.h"

#include <curses.h>
#include <poll.h>
#include <wchar.h>

#define ESCAPE 27
#define DELETE 127
#define SHIFT_STEP 8
#define LONGEST_ANSWER 4096

enum {
	PAIR_TITLES = 1,
	PAIR_MESSAGE
};

struct terminal {
	SCREEN *curses;
	int rows; /* of the list, when it was last drawn */
};

void screen_page__exit(struct screen_page *page)
{
	strlist__exit(&page->heading);
	strlist__exit(&page->lines);
}

bool screen__possible(void)
{
	const char *term = getenv("TERM");

	return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && term && *term &&
	       strcmp(term, "dumb") != 0;
}

int screen__open(struct screen *screen, bool colour, struct error *err)
{
	SCREEN *curses = newterm(NULL, stdout, stdin);

	if (!curses)
		return error__set(
			err,
			"the terminal '%s' is not known; set TERM, or send the output to a pipe",
			getenv("TERM"));
	screen->terminal = xmemdup(&(struct terminal){ curses }, sizeof(*screen->terminal));
	raw();
	noecho();
	keypad(stdscr, TRUE);
	set_escdelay(25);
	if (colour && has_colors() && start_color() == OK && use_default_colors() == OK) {
		init_pair(PAIR_TITLES, COLOR_CYAN, -1);
		init_pair(PAIR_MESSAGE, COLOR_YELLOW, -1);
	}
	return 0;
}

void screen__close(struct screen *screen)
{
	if (screen->terminal) {
		endwin();
		delscreen(screen->terminal->curses);
		clearerr(stdout);
	}
	free(screen->terminal);
	free(screen->message);
	buffer__exit(&screen->answer);
	strlist__exit(&screen->help);
	*screen = (struct screen){ 0 };
}

static bool is_enter(int key)
{
	return key == '\n' || key == '\r' || key == KEY_ENTER;
}

static bool is_erase(int key)
{
	return key == KEY_BACKSPACE || key == DELETE || key == '\b';
}

static int edit(struct screen *screen, int key)
{
	struct buffer *answer = &screen->answer;

	if (is_enter(key) || key == ESCAPE)
		screen->question = NULL;
	else if (key == SCREEN_CONTROL('U'))
		answer->nr = 0;
	else if (is_erase(key))
		while (answer->nr && (answer->at[--answer->nr] & 0xc0) == 0x80)
			;
	else if (key >= ' ' && key <= UINT8_MAX && answer->nr < LONGEST_ANSWER)
		vec__push(answer, (u8)key);
	return is_enter(key) ? SCREEN_ANSWERED : SCREEN_REDRAW;
}

/* Drawing brings the cursor back within the list. */
static int navigate(struct screen *screen, int key)
{
	size_t page = (size_t)screen->terminal->rows;

	if (key == KEY_UP || key == KEY_PPAGE)
		screen->cursor -= MIN(screen->cursor, key == KEY_UP ? 1 : page);
	else if (key == KEY_DOWN || key == KEY_NPAGE)
		screen->cursor += key == KEY_DOWN ? 1 : page;
	else if (key == KEY_HOME || key == KEY_END)
		screen->cursor = key == KEY_HOME ? 0 : INT32_MAX;
	else if (key == KEY_LEFT || key == KEY_RIGHT)
		screen->shift =
			MAX(screen->shift + (key == KEY_LEFT ? -SHIFT_STEP : SHIFT_STEP), 0);
	else if (key == SCREEN_CONTROL('L'))
		clearok(curscr, TRUE);
	else if (key <= UINT8_MAX)
		return key;
	return SCREEN_REDRAW;
}

static bool is_gone(void)
{
	struct pollfd input = { STDIN_FILENO };

	return poll(&input, 1, 0) > 0;
}

int screen__key(struct screen *screen, int timeout_ms)
{
	int key;

	timeout(timeout_ms);
	key = getch();
	if (key == ERR)
		return is_gone() ? SCREEN_QUIT : SCREEN_IDLE;
	if (key == KEY_RESIZE)
		return SCREEN_REDRAW;
	if (key == SCREEN_CONTROL('C') || (key == 'q' && !screen->question))
		return SCREEN_QUIT;
	free(steal(screen->message));
	if (screen->help.nr) {
		strlist__exit(&screen->help);
		return SCREEN_REDRAW;
	}
	if (screen->question)
		return edit(screen, key);
	if (is_enter(key))
		return SCREEN_ENTER;
	return key == ESCAPE || is_erase(key) ? SCREEN_BACK : navigate(screen, key);
}

/* What the locale cannot show is a question mark. */
static void put_line(int row, attr_t look, const char *text, int shift)
{
	AUTO_FREE char *printable = text__printable(text);
	int column = -shift;
	u32 code;

	attrset(look);
	mvhline(row, 0, ' ' | look, COLS);
	for (const char *at = printable; *at;) {
		wchar_t shown[2] = { 0 };
		int width;

		at += MAX(text__utf8(at, &code), 1);
		shown[0] = wcwidth((wchar_t)code) > 0 ? (wchar_t)code : L'?';
		width = wcwidth(shown[0]);
		if (column + width > COLS)
			break;
		if (column >= 0)
			mvaddwstr(row, column, shown);
		column += width;
	}
}

static void draw_list(struct screen *screen, const struct strlist *lines, int top)
{
	size_t rows = (size_t)MAX(LINES - top - 2, 1), nr = lines->nr ? lines->nr - 1 : 0;

	screen->terminal->rows = (int)rows;
	screen->cursor = MIN(screen->cursor, nr ? nr - 1 : 0);
	screen->first = MIN(MIN(screen->first, screen->cursor), nr - MIN(nr, rows));
	if (screen->cursor >= screen->first + rows)
		screen->first = screen->cursor - rows + 1;
	if (lines->nr)
		put_line(top, A_BOLD | COLOR_PAIR(PAIR_TITLES), lines->at[0], screen->shift);
	for (size_t i = screen->first; i < MIN(nr, screen->first + rows); i++)
		put_line(++top, i == screen->cursor ? A_REVERSE : A_NORMAL, lines->at[i + 1],
			 screen->shift);
}

static void draw_bottom(struct screen *screen, const char *keys)
{
	AUTO_FREE char *asked = NULL;

	curs_set(screen->question != NULL);
	if (screen->question) {
		asked = xasprintf("%s: %s", screen->question, buffer__string(&screen->answer));
		put_line(LINES - 1, A_BOLD, asked, MAX((int)strlen(asked) - COLS + 1, 0));
	} else if (screen->message) {
		put_line(LINES - 1, A_BOLD | COLOR_PAIR(PAIR_MESSAGE), screen->message, 0);
	} else {
		put_line(LINES - 1, COLOR_PAIR(PAIR_TITLES), keys, 0);
	}
}

void screen__draw(struct screen *screen, const struct screen_page *page)
{
	const struct strlist *heading = screen->help.nr ? &screen->help : &page->heading;
	int row = 0;

	erase();
	for (; row < (int)heading->nr; row++)
		put_line(row, row ? A_NORMAL : A_BOLD, heading->at[row], 0);
	if (!screen->help.nr)
		draw_list(screen, &page->lines, row);
	draw_bottom(screen, screen->help.nr ? "Any key goes back; q quits." : page->keys);
	refresh();
}

int screen__columns(const struct screen *screen UNUSED)
{
	return COLS;
}

void screen__ask(struct screen *screen, const char *question, const char *offered)
{
	screen->question = question;
	screen->answer.nr = 0;
	buffer__printf(&screen->answer, "%s", offered);
}

void screen__say(struct screen *screen, const char *fmt, ...)
{
	va_list args;

	free(screen->message);
	va_start(args, fmt);
	screen->message = xvasprintf(fmt, args);
	va_end(args);
}

void screen__help(struct screen *screen, const char *text)
{
	strlist__exit(&screen->help);
	strlist__split(&screen->help, text, "\n");
}
