// SPDX-License-Identifier: GPL-2.0
/* The netlink requests that read pools and their task names. */

#include <linux/slab.h>

#include "figures.h"
#include "netlink.h"
#include "registry.h"
#include "settings.h"

/* Where a dump goes on from. */
struct kpool_nl_cursor {
	unsigned long id;
	unsigned int slot;	/* of the names in pool @id */
	bool one_pool;
};

static struct kpool_nl_cursor *kpool_nl_cursor(struct netlink_callback *cb)
{
	BUILD_BUG_ON(sizeof(struct kpool_nl_cursor) > sizeof(cb->ctx));
	return (struct kpool_nl_cursor *)cb->ctx;
}

static int kpool_nl_put_setting(struct sk_buff *skb, const struct kpool_setting *setting,
				const struct kpool_config *config)
{
	struct nlattr *attr;
	int size;

	if (setting->type != KPOOL_SETTING_CPUS)
		return nla_put_s32(skb, setting->attr, kpool_setting_get(setting, config));

	size = snprintf(NULL, 0, "%*pbl", cpumask_pr_args(config->cpus)) + 1;
	attr = nla_reserve(skb, setting->attr, size);
	if (!attr)
		return -EMSGSIZE;
	snprintf(nla_data(attr), size, "%*pbl", cpumask_pr_args(config->cpus));
	return 0;
}

static int kpool_nl_put_settings(struct sk_buff *skb, struct kpool *pool)
{
	struct nlattr *nest = nla_nest_start(skb, KPOOL_A_POOL_SETTINGS);
	const struct kpool_setting *setting;
	int err = 0;

	if (!nest)
		return -EMSGSIZE;

	mutex_lock(&pool->mutex);
	kpool_for_each_setting(setting)
		err = err ?: kpool_nl_put_setting(skb, setting, &pool->config);
	mutex_unlock(&pool->mutex);

	nla_nest_end(skb, nest);
	return err;
}

static int kpool_nl_put_figures(struct sk_buff *skb, const struct kpool_stats *stats)
{
	struct nlattr *nest = nla_nest_start(skb, KPOOL_A_POOL_FIGURES);
	const struct kpool_figure *figure;

	if (!nest)
		return -EMSGSIZE;

	for (figure = kpool_figures; figure < kpool_figures + KPOOL_NR_FIGURES; figure++)
		if (nla_put_u64_64bit(skb, figure->attr, kpool_figure_value(figure, stats),
				      KPOOL_A_FIGURES_PAD))
			return -EMSGSIZE;

	nla_nest_end(skb, nest);
	return 0;
}

static int kpool_nl_fill_pool(struct sk_buff *skb, void *data)
{
	struct kpool *pool = data;
	struct kpool_stats stats;

	kpool_read_stats(pool, &stats);

	return nla_put_string(skb, KPOOL_A_POOL_NAME, pool->name) ?:
	       nla_put_u32(skb, KPOOL_A_POOL_KIND,
			   kpool_is_private(pool) ? KPOOL_KIND_PRIVATE : KPOOL_KIND_SHARED) ?:
	       nla_put_string(skb, KPOOL_A_POOL_MODULE, pool->module) ?:
	       nla_put_u32(skb, KPOOL_A_POOL_STATE, stats.state) ?:
	       kpool_nl_put_settings(skb, pool) ?:
	       kpool_nl_put_figures(skb, &stats);
}

int kpool_nl_pool_get(struct sk_buff *skb, struct genl_info *info)
{
	struct kpool *pool = kpool_nl_find(info->attrs[KPOOL_A_POOL_NAME], info->extack);
	int err;

	if (IS_ERR(pool))
		return PTR_ERR(pool);

	err = kpool_nl_reply(info, kpool_nl_fill_pool, pool);
	kpool_unref(pool);
	return err;
}

/* Adds one message to a dump, whole or not at all. */
static int kpool_nl_dump_one(struct sk_buff *skb, struct netlink_callback *cb, u8 cmd,
			     int (*fill)(struct sk_buff *skb, void *data), void *data)
{
	void *header = genlmsg_put(skb, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq,
				   &kpool_nl_family, NLM_F_MULTI, cmd);
	int err;

	if (!header)
		return -EMSGSIZE;

	err = fill(skb, data);
	if (err)
		genlmsg_cancel(skb, header);
	else
		genlmsg_end(skb, header);
	return err;
}

/* Calls @dump for each pool from the cursor on, until @skb is full. */
static int kpool_nl_dump_pools(struct sk_buff *skb, struct netlink_callback *cb,
			       int (*dump)(struct sk_buff *skb, struct netlink_callback *cb,
					   struct kpool *pool))
{
	struct kpool_nl_cursor *cursor = kpool_nl_cursor(cb);
	unsigned long id = cursor->id;
	struct kpool *pool;
	int err = 0;

	for (; !err && (pool = kpool_find_from(&id)); id++) {
		if (id != cursor->id && !cursor->one_pool)
			*cursor = (struct kpool_nl_cursor){ .id = id };
		err = id == cursor->id ? dump(skb, cb, pool) : -ENOENT;
		kpool_unref(pool);
	}

	if (err == -EMSGSIZE && skb->len)
		return skb->len;
	return err == -ENOENT ? 0 : err;
}

static int kpool_nl_dump_pool(struct sk_buff *skb, struct netlink_callback *cb,
			      struct kpool *pool)
{
	return kpool_nl_dump_one(skb, cb, KPOOL_CMD_POOL_GET, kpool_nl_fill_pool, pool);
}

int kpool_nl_pool_dump(struct sk_buff *skb, struct netlink_callback *cb)
{
	return kpool_nl_dump_pools(skb, cb, kpool_nl_dump_pool);
}

/* A copy of one name's figures. */
struct kpool_nl_task {
	struct kpool *pool;
	struct kpool_name name;
	struct kpool_times times;
	u64 count;
};

static int kpool_nl_put_histogram(struct sk_buff *skb, int type,
				  const struct kpool_histogram *histogram)
{
	struct nlattr *nest = nla_nest_start(skb, type);
	unsigned int first = 0, end = KPOOL_BUCKETS;

	while (end && !histogram->buckets[end - 1])
		end--;
	while (first < end && !histogram->buckets[first])
		first++;

	if (!nest ||
	    nla_put_u64_64bit(skb, KPOOL_A_HISTOGRAM_SUM_NS, histogram->sum_ns,
			      KPOOL_A_HISTOGRAM_PAD) ||
	    nla_put_u64_64bit(skb, KPOOL_A_HISTOGRAM_MAX_NS, histogram->max_ns,
			      KPOOL_A_HISTOGRAM_PAD))
		return -EMSGSIZE;
	if (end &&
	    (nla_put_u32(skb, KPOOL_A_HISTOGRAM_FIRST_BUCKET, first) ||
	     nla_put_64bit(skb, KPOOL_A_HISTOGRAM_BUCKETS, (end - first) * sizeof(u64),
			   &histogram->buckets[first], KPOOL_A_HISTOGRAM_PAD)))
		return -EMSGSIZE;

	nla_nest_end(skb, nest);
	return 0;
}

static int kpool_nl_fill_task(struct sk_buff *skb, void *data)
{
	const struct kpool_nl_task *task = data;
	const struct kpool_name *name = &task->name;

	return nla_put_string(skb, KPOOL_A_TASK_POOL, task->pool->name) ?:
	       nla_put_string(skb, KPOOL_A_TASK_NAME, name->name) ?:
	       nla_put_string(skb, KPOOL_A_TASK_MODULE, name->module) ?:
	       nla_put_u64_64bit(skb, KPOOL_A_TASK_COUNT, task->count, KPOOL_A_TASK_PAD) ?:
	       nla_put_u64_64bit(skb, KPOOL_A_TASK_REJECTED, name->rejected, KPOOL_A_TASK_PAD) ?:
	       nla_put_u64_64bit(skb, KPOOL_A_TASK_DROPPED, name->dropped, KPOOL_A_TASK_PAD) ?:
	       kpool_nl_put_histogram(skb, KPOOL_A_TASK_WAIT, &task->times.wait) ?:
	       kpool_nl_put_histogram(skb, KPOOL_A_TASK_RUN, &task->times.run);
}

static int kpool_nl_dump_names(struct sk_buff *skb, struct netlink_callback *cb,
			       struct kpool *pool)
{
	struct kpool_nl_task *task = kmalloc(sizeof(*task), GFP_KERNEL);
	struct kpool_nl_cursor *cursor = kpool_nl_cursor(cb);
	int err = 0;

	if (!task)
		return -ENOMEM;

	task->pool = pool;
	for (; kpool_name_read(pool, cursor->slot, &task->name, &task->times); cursor->slot++) {
		task->count = kpool_histogram_count(&task->times.run);
		/* "other" shows only once it is used. */
		if (!cursor->slot && !task->count && !task->name.rejected && !task->name.dropped)
			continue;
		err = kpool_nl_dump_one(skb, cb, KPOOL_CMD_TASK_GET, kpool_nl_fill_task, task);
		if (err)
			break;
	}
	kfree(task);
	return err;
}

int kpool_nl_task_dump_start(struct netlink_callback *cb)
{
	struct nlattr *name = nlmsg_find_attr(cb->nlh, GENL_HDRLEN, KPOOL_A_TASK_POOL);
	struct kpool *pool;

	/* Two full histograms, and ample room for the rest of one message. */
	cb->min_dump_alloc = sizeof(struct kpool_times) + 512;
	if (!name)
		return 0;

	pool = kpool_nl_find(name, cb->extack);
	if (IS_ERR(pool))
		return PTR_ERR(pool);

	*kpool_nl_cursor(cb) = (struct kpool_nl_cursor){ .id = pool->id, .one_pool = true };
	kpool_unref(pool);
	return 0;
}

int kpool_nl_task_dump(struct sk_buff *skb, struct netlink_callback *cb)
{
	return kpool_nl_dump_pools(skb, cb, kpool_nl_dump_names);
}
