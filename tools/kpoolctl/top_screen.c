// SPDX-License-Identifier: GPL-2.0
/* top in a terminal: the keys, and which part of the page shows. */
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include <curses.h>

#include "clock.h"
#include "top.h"

#define ESCAPE		27
#define ESCAPE_DELAY_MS	50
#define CONTROL(letter)	((letter) & 0x1f)
#define RED_PAIR	1
/* Any lower, and the line of keys gives way to a pool. */
#define LINES_WITH_KEYS	5

#define LIST_KEYS	"q quit  Enter open  Up/Down select  </> sort  r reverse  t totals"
#define POOL_KEYS	"q quit  Esc back  Up/Down scroll  t totals"

struct screen {
	struct top *top;
	json_t *frame;
	struct page page;
	bool stale;	/* the view has changed, or there is a new reading */
	int first;	/* the lines scrolled off the top */
	int cursor;	/* in the list */
	/* The cursor follows this pool as the order changes. If empty, it stays put. */
	char selected[KPOOL_NAME_MAX + 1];
};

static atomic_bool ending;

static bool in_list(const struct screen *screen)
{
	return !*screen->top->view.pool;
}

/* The empty string past the end. */
static const char *name_at(const struct screen *screen, int index)
{
	const json_t *pool = json_array_get(json_object_get(screen->frame, "pools"), index);

	return json_string_value(json_object_get(pool, "name")) ?: "";
}

static int page_height(void)
{
	return LINES - (LINES >= LINES_WITH_KEYS);
}

static int scroll_height(const struct screen *screen)
{
	return MAX(page_height() - screen->page.fixed, 1);
}

static int clamp(int value, int least, int most)
{
	return MAX(MIN(value, most), least);
}

/* Keeps the cursor on a pool and in sight, and the screen full. */
static void settle(struct screen *screen)
{
	int count = screen->page.count - screen->page.fixed, height = scroll_height(screen);

	if (in_list(screen)) {
		screen->cursor = clamp(screen->cursor, 0, count - 1);
		screen->first = clamp(screen->first, screen->cursor - height + 1, screen->cursor);
	}
	screen->first = clamp(screen->first, 0, count - height);
}

static void update(struct screen *screen)
{
	if (!screen->stale)
		return;
	screen->stale = false;
	json_decref(screen->frame);
	top_page_free(&screen->page);
	screen->frame = top_frame(screen->top);
	screen->page = top_page(screen->frame, &screen->top->view, COLS);
	for (int i = 0; in_list(screen) && *name_at(screen, i); i++)
		if (!strcmp(name_at(screen, i), screen->selected))
			screen->cursor = i;
	settle(screen);
}

static void draw_line(int y, const char *text, attr_t attributes)
{
	attrset(attributes);
	mvhline(y, 0, ' ' | attributes, COLS);
	mvaddnstr(y, 0, text, COLS);
}

static void draw_keys(const struct screen *screen)
{
	int count = screen->page.count - screen->page.fixed, height = scroll_height(screen);
	const char *keys = in_list(screen) ? LIST_KEYS : POOL_KEYS;
	char place[48];
	int length = snprintf(place, sizeof(place), " %d-%d/%d", screen->first + 1,
			      screen->first + height, count);

	draw_line(LINES - 1, keys, A_REVERSE);
	if (count > height && COLS > length + (int)strlen("q quit"))
		mvaddstr(LINES - 1, COLS - length, place);
}

static void draw(const struct screen *screen)
{
	static const attr_t styles[] = {
		[STYLE_PLAIN] = A_NORMAL,
		[STYLE_HEADING] = A_BOLD | A_UNDERLINE,
		[STYLE_ALARM] = A_BOLD | COLOR_PAIR(RED_PAIR),
		[STYLE_CLOSED] = A_DIM,
	};
	const struct page *page = &screen->page;

	erase();
	for (int y = 0; y < page_height(); y++) {
		int i = y < page->fixed ? y : y + screen->first;
		bool selected = in_list(screen) && i == page->fixed + screen->cursor;

		if (i < page->count)
			draw_line(y, page->lines[i].text,
				  styles[page->lines[i].style] | (selected ? A_REVERSE : 0));
	}
	if (page_height() < LINES)
		draw_keys(screen);
	refresh();
}

static void go(struct screen *screen, int lines)
{
	*(in_list(screen) ? &screen->cursor : &screen->first) += lines;
	settle(screen);
	/* The top line is for whichever pool is worst. */
	if (in_list(screen))
		snprintf(screen->selected, sizeof(screen->selected), "%s",
			 screen->cursor ? name_at(screen, screen->cursor) : "");
}

/* True if @key is one that moves. */
static bool press_to_move(struct screen *screen, int key)
{
	if (key == KEY_UP || key == 'k')
		go(screen, -1);
	else if (key == KEY_DOWN || key == 'j')
		go(screen, 1);
	else if (key == KEY_PPAGE)
		go(screen, -scroll_height(screen));
	else if (key == KEY_NPAGE || key == ' ')
		go(screen, scroll_height(screen));
	else if (key == KEY_HOME || key == 'g')
		go(screen, -screen->page.count);
	else if (key == KEY_END || key == 'G')
		go(screen, screen->page.count);
	else
		return false;
	return true;
}

static void sort_by(struct screen *screen, int step, bool reverse)
{
	struct view *view = &screen->top->view;
	int count = 1;

	while (top_columns[count].key)
		count++;
	view->sort = &top_columns[(view->sort - top_columns + count + step) % count];
	view->reverse = reverse;
	screen->selected[0] = '\0';
	screen->cursor = 0;
}

static void press_in_list(struct screen *screen, int key)
{
	struct view *view = &screen->top->view;

	if (key == '<' || key == KEY_LEFT) {
		sort_by(screen, -1, false);
	} else if (key == '>' || key == KEY_RIGHT) {
		sort_by(screen, 1, false);
	} else if (key == 'r') {
		sort_by(screen, 0, !view->reverse);
	} else if (key == '\n' || key == '\r' || key == KEY_ENTER) {
		snprintf(view->pool, sizeof(view->pool), "%s", name_at(screen, screen->cursor));
		screen->first = 0;
	}
}

static void press(struct screen *screen, int key)
{
	struct view *view = &screen->top->view;

	if (press_to_move(screen, key))
		return;
	if (key == 'q') {
		ending = true;
	} else if (key == 't') {
		view->totals = !view->totals;
	} else if (key == CONTROL('L')) {
		clearok(curscr, true);
	} else if (in_list(screen)) {
		press_in_list(screen, key);
	} else if (key == ESCAPE || key == KEY_LEFT || key == KEY_BACKSPACE) {
		memcpy(screen->selected, view->pool, sizeof(screen->selected));
		view->pool[0] = '\0';
	}
	screen->stale = true;
}

/* False if there was none. A resize comes as a key too. */
static bool take_keys(struct screen *screen)
{
	bool any = false;

	for (int key; !ending && (key = getch()) != ERR; any = true) {
		update(screen);
		press(screen, key);
	}
	return any;
}

static void watch(struct screen *screen, const sigset_t *usual_signals)
{
	int empty_reads = 0;

	/* A closed terminal is always readable. One empty read may be Ctrl-Z's flush. */
	while (!ending && empty_reads < 2) {
		struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };
		struct timespec left;
		bool readable;

		update(screen);
		draw(screen);
		left = kpool_time_until(screen->top->due_ns);
		readable = ppoll(&input, 1, &left, usual_signals) > 0;
		empty_reads = !take_keys(screen) && readable ? empty_reads + 1 : 0;
		if (!ending && kpool_now_ns() >= screen->top->due_ns) {
			top_read(screen->top);
			screen->stale = true;
		}
	}
}

static void end_soon(int signal)
{
	(void)signal;
	ending = true;
}

/* They arrive only in ppoll(), so none is slept through. ncurses handles the last two. */
static void hold_signals(sigset_t *usual)
{
	sigset_t held;

	signal(SIGINT, end_soon);
	signal(SIGTERM, end_soon);
	sigemptyset(&held);
	sigaddset(&held, SIGINT);
	sigaddset(&held, SIGTERM);
	sigaddset(&held, SIGTSTP);
	sigaddset(&held, SIGWINCH);
	sigprocmask(SIG_BLOCK, &held, usual);
}

static bool start_curses(void)
{
	/* ncurses would hold on to these through a resize. */
	unsetenv("LINES");
	unsetenv("COLUMNS");
	if (!newterm(NULL, stdout, stdin))
		return false;
	if (!tigetstr("cup")) {
		endwin();
		return false;
	}
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, true);
	nodelay(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	if (start_color() == OK)
		init_pair(RED_PAIR, COLOR_RED, use_default_colors() == OK ? -1 : COLOR_BLACK);
	return true;
}

bool top_screen(struct top *top)
{
	struct screen screen = { .top = top, .stale = true };
	sigset_t usual_signals;

	if (!start_curses()) {
		fputs("kpoolctl: TERM names no terminal that can show a screen; try TERM=xterm\n",
		      stderr);
		return false;
	}
	hold_signals(&usual_signals);
	watch(&screen, &usual_signals);
	endwin();
	top_page_free(&screen.page);
	json_decref(screen.frame);
	return true;
}
