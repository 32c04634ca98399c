// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>

#include "kpoolctl.h"
#include "output.h"
#include "task.h"

static const struct {
	const char *name;
	unsigned int permille;
} percentiles[] = {
	{ "p50", 500 }, { "p95", 950 }, { "p99", 990 }, { "p999", 999 },
};

static const struct column task_columns[] = {
	{ "pool", "POOL" },
	{ "name", "NAME" },
	{ "module", "MODULE" },
	{ "count", "COUNT" },
	{ "rejected", "REJECTED" },
	{ "dropped", "DROPPED" },
	{ "time", "TIME" },
	{ "mean_ns", "MEAN" },
	{ "p50_ns", "P50" },
	{ "p95_ns", "P95" },
	{ "p99_ns", "P99" },
	{ "p999_ns", "P99.9" },
	{ "max_ns", "MAX" },
	{}
};

static json_t *counts_json(const struct kpool_task_figures *task, enum kpool_task_keys keys)
{
	json_t *object = json_object();

	if (keys & KPOOL_BY_POOL)
		put_name(object, "pool", task->pool);
	if (keys & KPOOL_BY_NAME)
		put_name(object, "name", task->name);
	if (keys & KPOOL_BY_MODULE)
		put_name(object, "module", task->module);
	put_number(object, "count", task->count);
	put_number(object, "rejected", task->rejected);
	put_number(object, "dropped", task->dropped);
	return object;
}

static void put_time(json_t *object, const char *prefix, const char *name, uint64_t ns)
{
	char key[32];

	snprintf(key, sizeof(key), "%s%s_ns", prefix, name);
	put_number(object, key, ns);
}

static void put_times(json_t *object, const char *prefix, const struct kpool_histogram *histogram)
{
	put_time(object, prefix, "mean", kpool_histogram_mean(histogram));
	for (size_t i = 0; i < ARRAY_SIZE(percentiles); i++)
		put_time(object, prefix, percentiles[i].name,
			 kpool_histogram_percentile(histogram, percentiles[i].permille));
	put_time(object, prefix, "max", histogram->max_ns);
}

static json_t *task_json(const struct kpool_task_figures *task, enum kpool_task_keys keys)
{
	json_t *object = counts_json(task, keys);

	put_times(object, "wait_", &task->wait);
	put_times(object, "run_", &task->run);
	return object;
}

/* Wait and run get a line each: side by side they would be 170 characters wide. */
static json_t *task_line(const struct kpool_task_figures *task, enum kpool_task_keys keys,
			 const struct kpool_histogram *histogram)
{
	json_t *object = counts_json(task, keys);

	put_name(object, "time", histogram == &task->wait ? "wait" : "run");
	put_times(object, "", histogram);
	return object;
}

enum status run_tasks(struct call *call)
{
	enum kpool_task_keys keys = call->has[OPT_BY_POOL] ? KPOOL_BY_POOL :
				    call->has[OPT_BY_MODULE] ? KPOOL_BY_MODULE : KPOOL_BY_ALL;
	struct kpool_task_figures *tasks;
	json_t *rows;
	int count;

	if (call->has[OPT_BY_POOL] && call->has[OPT_BY_MODULE])
		return report_usage(call, "give --by-pool or --by-module, not both");
	count = kpool_task_list(&call->client, call->pool, keys, &tasks);
	if (count < 0)
		return report_refusal(call, count);
	if (!count && !call->has[OPT_JSON]) {
		puts("No tasks so far.");
		return STATUS_DONE;
	}

	rows = json_array();
	for (int i = 0; i < count; i++) {
		if (call->has[OPT_JSON]) {
			append(rows, task_json(&tasks[i], keys));
		} else {
			append(rows, task_line(&tasks[i], keys, &tasks[i].wait));
			append(rows, task_line(&tasks[i], keys, &tasks[i].run));
		}
	}
	free(tasks);

	if (call->has[OPT_JSON])
		print_json(rows);
	else
		print_table(rows, task_columns);
	return STATUS_DONE;
}
