// SPDX-License-Identifier: GPL-2.0
/* The options of top, and its plain frames. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "clock.h"
#include "parse.h"
#include "top.h"

/* A column goes by its title, by the letters of that, or by its key in JSON. */
static int parse_sort(const char *word, const struct column **sort, struct kpool_error *error)
{
	kpool_fail(error, EINVAL, "--sort: unknown column '%.64s'; give one of", word);
	for (const struct column *column = top_columns; column->key; column++) {
		int letters = (int)strcspn(column->title, "%/9");

		if (!strcasecmp(word, column->key) || !strcasecmp(word, column->title) ||
		    (!strncasecmp(word, column->title, letters) && !word[letters])) {
			*sort = column;
			return 0;
		}
		kpool_error_append(error, "%s %.*s", column == top_columns ? "" : ",", letters,
				   column->title);
	}
	return -EINVAL;
}

static int parse_top(struct call *call, struct top *top, int *frames)
{
	struct kpool_error *error = &call->client.error;
	char *count = call->value[OPT_COUNT];

	snprintf(top->view.pool, sizeof(top->view.pool), "%s", call->pool ?: "");
	return parse_interval(call, &top->interval_ns) ||
	       (count && kpool_parse_number("--count", count, 1, INT_MAX, frames, error)) ||
	       parse_sort(call->value[OPT_SORT] ?: "alarms", &top->view.sort, error);
}

static void print_frame(struct top *top)
{
	size_t width = output_width();
	json_t *frame = top_frame(top);
	struct page page = top_page(frame, &top->view, width);

	for (int i = 0; i < page.count; i++)
		printf("%.*s\n", (int)MIN(width, INT_MAX), page.lines[i].text);
	putchar('\n');
	fflush(stdout);
	top_page_free(&page);
	json_decref(frame);
}

/* With @frames at 0 there is no end. */
static void print_frames(struct top *top, bool json, int frames)
{
	for (;;) {
		if (json)
			print_json_line(top_frame(top));
		else
			print_frame(top);
		if (ferror(stdout) || (frames && !--frames))
			return;
		kpool_sleep_until(top->due_ns);
		top_read(top);
	}
}

enum status run_top(struct call *call)
{
	struct top top = { .client = &call->client, .interval_ns = KPOOL_SECOND_NS };
	bool screen = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && !call->has[OPT_JSON] &&
		      !call->has[OPT_COUNT];
	struct kpool_pool pool;
	int frames = 0, err;

	if (parse_top(call, &top, &frames))
		return report_failure(&call->client.error);
	/* On the screen a key leads from any pool to all the others. */
	top.only = screen ? NULL : call->pool;

	/* What is missing now is a mistake. What goes later is only news. */
	err = call->pool ? kpool_pool_get(top.client, call->pool, &pool) : 0;
	err = err ?: top_read(&top);
	if (err)
		return report_refusal(call, err);
	if (!screen || !top_screen(&top))
		print_frames(&top, call->has[OPT_JSON], frames);
	top_forget(&top);
	return STATUS_DONE;
}
