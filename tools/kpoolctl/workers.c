// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>

#include "watch.h"

const struct column worker_columns[] = {
	{ "pid", "PID" },
	{ "number", "WORKER" },
	{ "state", "STATE" },
	{ "task", "TASK" },
	{ "module", "MODULE" },
	{ "time_ns", "TIME" },
	{}
};

static json_t *worker_json(const char *pool, const struct kpool_worker *worker)
{
	json_t *object = json_object();

	put_name(object, "pool", pool);
	put_number(object, "number", worker->number);
	put_number(object, "pid", worker->pid);
	put_name(object, "state", kpool_word(kpool_worker_state_words, worker->state));
	if (!*worker->task) {
		put(object, "task", json_null());
		put(object, "module", json_null());
	} else {
		put_name(object, "task", worker->task);
		put_name(object, "module", worker->module);
	}
	put_number(object, "time_ns", worker->time_ns);
	return object;
}

json_t *workers_json(const char *pool, const struct kpool_worker *workers, int count)
{
	json_t *rows = json_array();

	for (int i = 0; i < count; i++)
		append(rows, worker_json(pool, &workers[i]));
	return rows;
}

enum status run_workers(struct call *call)
{
	struct kpool_worker *workers;
	int count = kpool_worker_list(&call->client, call->pool, &workers);

	if (count < 0)
		return report_refusal(call, count);
	if (call->has[OPT_JSON])
		print_json(workers_json(call->pool, workers, count));
	else if (count)
		print_table(workers_json(call->pool, workers, count), worker_columns);
	else
		puts("No workers now.");
	free(workers);
	return STATUS_DONE;
}
