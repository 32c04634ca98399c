// SPDX-License-Identifier: GPL-2.0
/*
 * A pool belongs to the mapped device, not to a table. A reload builds the new
 * table before it frees the old one, so counting the lines that name a pool
 * carries it across, with its settings and figures.
 */
#include <linux/mutex.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "pools.h"

static DEFINE_MUTEX(pools_mutex);
static LIST_HEAD(pools);

static struct dm_kpool *dm_kpool_find(const char *name)
{
	struct dm_kpool *dp;

	lockdep_assert_held(&pools_mutex);
	list_for_each_entry(dp, &pools, node)
		if (!strcmp(dp->name, name))
			return dp;
	return NULL;
}

static char *dm_kpool_explain(int err)
{
	switch (err) {
	case -EBUSY:
		return "Pool belongs to another mapped device: give each its own";
	case -EEXIST:
		return "Pool name is taken: see kpoolctl list";
	case -EINVAL:
		return "Invalid pool name";
	default:
		return "Cannot create pool";
	}
}

static struct dm_kpool *dm_kpool_create(const struct mapped_device *md, const char *name)
{
	size_t name_size = strlen(name) + 1;
	struct kpool_config config;
	struct dm_kpool *dp;
	struct kpool *pool;

	lockdep_assert_held(&pools_mutex);
	kpool_config_init(&config);
	/* Writeback has to get through just when there is no memory for a thread. */
	config.flags = KPOOL_RECLAIM;
	/* Each task sleeps on the device, so queueing first would only leave it idle. */
	config.growth = KPOOL_GROWTH_WORKERS_FIRST;
	pool = kpool_create(name, &config);
	if (IS_ERR(pool))
		return ERR_CAST(pool);

	dp = kzalloc(struct_size(dp, name, name_size), GFP_KERNEL);
	if (!dp) {
		kpool_destroy(pool);
		return ERR_PTR(-ENOMEM);
	}
	dp->pool = pool;
	dp->md = md;
	memcpy(dp->name, name, name_size);
	list_add(&dp->node, &pools);
	return dp;
}

/* Finds or makes the pool for a table line. On failure, sets @ti->error. */
struct dm_kpool *dm_kpool_get(struct dm_target *ti, const char *name)
{
	const struct mapped_device *md = dm_table_get_md(ti->table);
	struct dm_kpool *dp;

	mutex_lock(&pools_mutex);
	dp = dm_kpool_find(name);
	if (!dp)
		dp = dm_kpool_create(md, name);
	else if (dp->md != md)
		/* Were the two stacked, the upper one's bios could take every worker. */
		dp = ERR_PTR(-EBUSY);

	if (IS_ERR(dp))
		ti->error = dm_kpool_explain(PTR_ERR(dp));
	else
		dp->targets++;
	mutex_unlock(&pools_mutex);
	return dp;
}

/*
 * A worker may still be on its way out of the last bio's callback. Destroying the
 * pool waits for that, so the module can go as soon as its last target has.
 */
void dm_kpool_put(struct dm_kpool *dp)
{
	mutex_lock(&pools_mutex);
	if (!--dp->targets) {
		list_del(&dp->node);
		/* Under the mutex, or a new table could find the name still taken. */
		kpool_destroy(dp->pool);
		kfree(dp);
	}
	mutex_unlock(&pools_mutex);
}
