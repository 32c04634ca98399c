/* SPDX-License-Identifier: GPL-2.0 */
/*
 * kpoolctl top. Two readings make a frame, which is JSON. A frame makes a page,
 * which is lines of text. A page goes to the screen or down a pipe.
 */
#ifndef KPOOLCTL_TOP_H
#define KPOOLCTL_TOP_H

#include <time.h>

#include "watch.h"

/* All zero if none was taken, or if it failed. */
struct reading {
	struct kpool_pool *pools;	/* sorted by name */
	int count;
	struct kpool_task_list tasks;
};

/* What the options and the keys have chosen. */
struct view {
	char pool[KPOOL_NAME_MAX + 1];	/* the one that is open, or empty */
	const struct column *sort;	/* in top_columns */
	bool reverse;
	bool totals;			/* cover each pool's life and not the last window */
};

struct top {
	struct kpool_client *client;
	const char *only;		/* read no other pool; may be NULL */
	uint64_t interval_ns;
	uint64_t due_ns;		/* of the next reading */
	time_t time;			/* of the latest */
	struct reading before, now;
	struct kpool_error error;	/* why the latest failed, or empty */
	struct view view;
};

enum style {
	STYLE_PLAIN,
	STYLE_HEADING,
	STYLE_ALARM,
	STYLE_CLOSED,
};

struct page {
	struct page_line {
		char *text;
		enum style style;
	} *lines;
	int count, room;
	int fixed;	/* so many at the top do not scroll; in the list, the pools follow */
};

/* top_read.c */
int top_read(struct top *top);
void top_forget(struct top *top);
/* NULL if @reading has none of that name. */
const struct kpool_pool *top_find(const struct reading *reading, const char *name);

/* top_frame.c */
json_t *top_frame(struct top *top);

/* top_page.c. @frame stays the caller's. A line can still be longer than @width. */
extern const struct column top_columns[];
struct page top_page(const json_t *frame, const struct view *view, size_t width);
void top_page_free(struct page *page);

/* top_screen.c. False if this terminal cannot show a screen. */
bool top_screen(struct top *top);

#endif
