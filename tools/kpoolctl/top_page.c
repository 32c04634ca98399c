// SPDX-License-Identifier: GPL-2.0
/* A frame of top as lines of text. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "top.h"

#define BAR_MOST	30
/* What a line of the histogram takes besides its two bars. */
#define BAR_MARGIN	40

const struct column top_columns[] = {
	{ "name", "POOL" },
	{ "state", "STATE" },
	{ "workers", "WORKERS" },
	{ "active", "ACTIVE" },
	{ "max_workers", "MAX" },
	{ "activity_pct", "BUSY%" },
	{ "queued", "QUEUED" },
	{ "queue_capacity", "CAPACITY" },
	{ "queue_pct", "FILL%" },
	{ "scheduled", "SCHED" },
	{ "in_rate", "IN/s" },
	{ "done_rate", "DONE/s" },
	{ "lost_rate", "LOST/s" },
	{ "wait_p99_ns", "WAIT99" },
	{ "run_p99_ns", "RUN99" },
	{ "alarms", "ALARMS" },
	{}
};

static const char *const spare_pool_keys[] = {
	"state", "workers", "queue_capacity", "scheduled", "in_rate", "max_workers", "active",
	"queued", "run_p99_ns", "done_rate", "lost_rate", "wait_p99_ns", "queue_pct",
	"activity_pct", NULL
};

static const struct column task_columns[] = {
	{ "name", "TASK" },
	{ "module", "MODULE" },
	{ "count", "COUNT" },
	{ "rate", "DONE/s" },
	{ "rejected", "REJECTED" },
	{ "dropped", "DROPPED" },
	{ "failed", "FAILED" },
	{ "wait_p50_ns", "WAIT50" },
	{ "wait_p99_ns", "WAIT99" },
	{ "wait_max_ns", "WAITMAX" },
	{ "run_p50_ns", "RUN50" },
	{ "run_p99_ns", "RUN99" },
	{ "run_max_ns", "RUNMAX" },
	{}
};

static const char *const spare_task_keys[] = {
	"module", "wait_max_ns", "count", "wait_p50_ns", "run_max_ns", "run_p50_ns", "failed",
	"dropped", "rejected", "rate", "wait_p99_ns", NULL
};

static const struct column histogram_columns[] = {
	{ "from_ns", "FROM" },
	{ "to_ns", "TO" },
	{ "wait", "WAIT" },
	{ "wait_bar", " " },
	{ "run", "RUN" },
	{ "run_bar", " " },
	{}
};

static const char *const spare_histogram_keys[] = { "to_ns", "wait_bar", "run_bar", NULL };
static const char *const spare_worker_keys[] = { "module", "number", "state", "pid", NULL };

static const char *const brief_keys[] = {
	"kind", "state", "core_workers", "max_workers", "queue_capacity", "growth",
	"reject_policy", NULL
};

static void add_line(struct page *page, enum style style, const char *format, ...) __printf(3, 4);

static void add_line(struct page *page, enum style style, const char *format, ...)
{
	va_list args;
	char *text;
	int length;

	va_start(args, format);
	length = vasprintf(&text, format, args);
	va_end(args);
	if (length < 0)
		need_memory(NULL);
	while (length > 0 && text[length - 1] == ' ')
		text[--length] = '\0';

	if (page->count == page->room) {
		page->room = page->room * 2 + 32;
		page->lines = need_memory(reallocarray(page->lines, page->room,
						       sizeof(*page->lines)));
	}
	page->lines[page->count++] = (struct page_line){ text, style };
}

static void add_gap(struct page *page)
{
	add_line(page, STYLE_PLAIN, " ");
}

static char *field_text(const json_t *object, const char *key)
{
	return value_text(key, json_incref(json_object_get(object, key)));
}

static enum style pool_style(const json_t *pool)
{
	const char *state = json_string_value(json_object_get(pool, "state"));

	if (json_string_length(json_object_get(pool, "alarms")))
		return STYLE_ALARM;
	return strcmp(state, kpool_state_words[KPOOL_STATE_RUNNING]) ? STYLE_CLOSED : STYLE_PLAIN;
}

static void add_table(struct page *page, const json_t *rows, const struct column *columns,
		      const char *const *spare, size_t width)
{
	char *text = table_text(rows, columns, spare, width), *rest = text;

	add_line(page, STYLE_HEADING, "%s", strsep(&rest, "\n"));
	for (size_t i = 0; rest && i < json_array_size(rows); i++)
		add_line(page, columns == top_columns ? pool_style(json_array_get(rows, i)) :
							STYLE_PLAIN, "%s", strsep(&rest, "\n"));
	free(text);
}

static void add_section(struct page *page, const json_t *rows, const struct column *columns,
			const char *const *spare, size_t width)
{
	if (json_array_size(rows)) {
		add_gap(page);
		add_table(page, rows, columns, spare, width);
	}
}

static void add_title(struct page *page, const json_t *frame, const struct view *view)
{
	const json_t *pools = json_object_get(frame, "pools");
	bool window = json_is_integer(json_object_get(frame, "window_ns"));
	time_t time = json_integer_value(json_object_get(frame, "time"));
	char clock[sizeof("00:00:00")], *span = field_text(frame, "window_ns");
	const char *lead = window ? "last " : "since creation";
	size_t count = json_array_size(pools), alarmed = 0;

	for (size_t i = 0; i < count; i++)
		alarmed += pool_style(json_array_get(pools, i)) == STYLE_ALARM;
	strftime(clock, sizeof(clock), "%T", localtime(&time));
	if (*view->pool)
		add_line(page, STYLE_PLAIN, "%s  pool %s  %s%s", clock, view->pool, lead,
			 window ? span : "");
	else
		add_line(page, alarmed ? STYLE_ALARM : STYLE_PLAIN,
			 "%s  %zu pool%s, %zu in alarm  %s%s  by %s%s", clock, count,
			 count == 1 ? "" : "s", alarmed, lead, window ? span : "",
			 view->sort->title, view->reverse ? ", reversed" : "");
	free(span);
}

/* As many to a line as fit. */
static void add_settings(struct page *page, const json_t *pool, size_t width)
{
	char line[256] = "";
	int used = 0;

	for (const char *const *key = brief_keys; *key; key++) {
		char *value = field_text(pool, *key);

		if (used && used + strlen(*key) + strlen("=") + strlen(value) > width) {
			add_line(page, STYLE_PLAIN, "%s", line);
			used = 0;
		}
		used += snprintf(line + used, sizeof(line) - used, "%s=%s ", *key, value);
		free(value);
	}
	add_line(page, STYLE_PLAIN, "%s", line);
}

static void add_alarm(struct page *page, const json_t *alarm)
{
	const char *unit = json_string_value(json_object_get(alarm, "unit"));
	char *task = printable(json_string_value(json_object_get(alarm, "task")));

	add_line(page, STYLE_ALARM, "alarm %s: %lld%s, threshold %lld%s%s%s",
		 json_string_value(json_object_get(alarm, "kind")),
		 json_integer_value(json_object_get(alarm, "value")), unit,
		 json_integer_value(json_object_get(alarm, "threshold")), unit,
		 *task ? ", task " : "", task);
	free(task);
}

static uint64_t count_of(const json_t *rows, size_t i, const char *key)
{
	return json_integer_value(json_object_get(json_array_get(rows, i), key));
}

/* Rounds up, so that a lone slow task shows. */
static void put_bars(json_t *rows, const char *key, const char *bar_key, size_t length)
{
	uint64_t most = 1;

	for (size_t i = 0; i < json_array_size(rows); i++)
		most = MAX(most, count_of(rows, i, key));
	for (size_t i = 0; i < json_array_size(rows); i++) {
		char bar[BAR_MOST + 1] = "";

		memset(bar, ' ', length);
		memset(bar, '#', howmany(count_of(rows, i, key) * length, most));
		put_name(json_array_get(rows, i), bar_key, bar);
	}
}

static void add_histogram(struct page *page, const json_t *histogram, size_t width)
{
	size_t length = MIN((MAX(width, BAR_MARGIN + 8) - BAR_MARGIN) / 2, BAR_MOST);
	json_t *rows = need_memory(json_deep_copy(histogram));

	put_bars(rows, "wait", "wait_bar", length);
	put_bars(rows, "run", "run_bar", length);
	add_section(page, rows, histogram_columns, spare_histogram_keys, width);
	json_decref(rows);
}

static void add_details(struct page *page, const json_t *frame, size_t width)
{
	const json_t *alarms = json_object_get(frame, "alarms");

	for (size_t i = 0; i < json_array_size(alarms); i++)
		add_alarm(page, json_array_get(alarms, i));
	add_settings(page, json_array_get(json_object_get(frame, "pools"), 0), width);
	add_section(page, json_object_get(frame, "tasks"), task_columns, spare_task_keys, width);
	add_histogram(page, json_object_get(frame, "histogram"), width);
	add_section(page, json_object_get(frame, "workers"), worker_columns, spare_worker_keys,
		    width);
}

struct page top_page(const json_t *frame, const struct view *view, size_t width)
{
	const json_t *pools = json_object_get(frame, "pools");
	struct page page = { .fixed = 2 };

	add_title(&page, frame, view);
	if (json_object_get(frame, "error")) {
		char *error = field_text(frame, "error");

		add_line(&page, STYLE_ALARM, "%s", error);
		free(error);
	} else if (!json_array_size(pools)) {
		add_line(&page, STYLE_ALARM, "No such pool now.");
	} else {
		add_table(&page, pools, top_columns, spare_pool_keys, width);
		if (*view->pool) {
			page.fixed = page.count;
			add_details(&page, frame, width);
		}
	}
	return page;
}

void top_page_free(struct page *page)
{
	for (int i = 0; i < page->count; i++)
		free(page->lines[i].text);
	free(page->lines);
	*page = (struct page){};
}
