// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "task.h"
#include "transport.h"

static int put_pool_name(struct nl_msg *message, const void *pool)
{
	return pool ? nla_put_string(message, KPOOL_A_TASK_POOL, pool) : 0;
}

static int parse_histogram(struct nlattr *nest, struct kpool_histogram *histogram)
{
	struct nlattr *attrs[KPOOL_A_HISTOGRAM_MAX + 1];
	uint32_t first;

	if (!nest || nla_parse_nested(attrs, KPOOL_A_HISTOGRAM_MAX, nest, NULL))
		return -1;
	first = kpool_attr_u32(attrs[KPOOL_A_HISTOGRAM_FIRST_BUCKET]);
	if (first > KPOOL_BUCKETS)
		return -1;
	histogram->sum_ns = nla_get_u64(attrs[KPOOL_A_HISTOGRAM_SUM_NS]);
	histogram->max_ns = nla_get_u64(attrs[KPOOL_A_HISTOGRAM_MAX_NS]);
	nla_memcpy(histogram->buckets + first, attrs[KPOOL_A_HISTOGRAM_BUCKETS],
		   (int)((KPOOL_BUCKETS - first) * sizeof(*histogram->buckets)));
	return 0;
}

static int parse_task(struct nlmsghdr *reply, void *item)
{
	struct nlattr *attrs[KPOOL_A_TASK_MAX + 1];
	struct kpool_task_figures *task = item;

	if (genlmsg_parse(reply, 0, attrs, KPOOL_A_TASK_MAX, NULL))
		return -1;
	kpool_attr_string(attrs[KPOOL_A_TASK_POOL], task->pool, sizeof(task->pool));
	kpool_attr_string(attrs[KPOOL_A_TASK_NAME], task->name, sizeof(task->name));
	kpool_attr_string(attrs[KPOOL_A_TASK_MODULE], task->module, sizeof(task->module));
	task->count = nla_get_u64(attrs[KPOOL_A_TASK_COUNT]);
	task->rejected = nla_get_u64(attrs[KPOOL_A_TASK_REJECTED]);
	task->dropped = nla_get_u64(attrs[KPOOL_A_TASK_DROPPED]);
	return parse_histogram(attrs[KPOOL_A_TASK_WAIT], &task->wait) ||
	       parse_histogram(attrs[KPOOL_A_TASK_RUN], &task->run);
}

static void keep_keys(struct kpool_task_figures *task, enum kpool_task_keys keys)
{
	if (!(keys & KPOOL_BY_POOL))
		task->pool[0] = '\0';
	if (!(keys & KPOOL_BY_NAME))
		task->name[0] = '\0';
	if (!(keys & KPOOL_BY_MODULE))
		task->module[0] = '\0';
}

static int compare_tasks(const void *a, const void *b)
{
	const struct kpool_task_figures *first = a, *second = b;

	return strverscmp(first->pool, second->pool) ?:
	       strverscmp(first->name, second->name) ?:
	       strverscmp(first->module, second->module);
}

static void add_task(struct kpool_task_figures *sum, const struct kpool_task_figures *part)
{
	sum->count += part->count;
	sum->rejected += part->rejected;
	sum->dropped += part->dropped;
	kpool_histogram_add(&sum->wait, &part->wait);
	kpool_histogram_add(&sum->run, &part->run);
}

static int group_tasks(struct kpool_task_figures *tasks, int count, enum kpool_task_keys keys)
{
	int last = 0;

	for (int i = 0; i < count; i++)
		keep_keys(&tasks[i], keys);
	qsort(tasks, count, sizeof(*tasks), compare_tasks);
	for (int i = 1; i < count; i++) {
		if (!compare_tasks(&tasks[last], &tasks[i]))
			add_task(&tasks[last], &tasks[i]);
		else if (++last != i)
			tasks[last] = tasks[i];
	}
	return last + 1;
}

int kpool_task_list(struct kpool_client *client, const char *pool, enum kpool_task_keys keys,
		    struct kpool_task_figures **tasks)
{
	struct kpool_request request = {
		KPOOL_CMD_TASK_GET, put_pool_name, pool, parse_task, sizeof(**tasks),
	};
	void *items;
	int count = kpool_dump(client, &request, &items);

	*tasks = items;
	return count > 0 ? group_tasks(*tasks, count, keys) : count;
}
