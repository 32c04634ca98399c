// SPDX-License-Identifier: GPL-2.0
/*
 * What an idle pool weighs. Counting the pages that many pools take from the
 * machine misses no allocator, and takes in the pools' sysfs files too.
 */
#include <linux/delay.h>
#include <linux/mm.h>
#include <linux/rcupdate.h>
#include <linux/slab.h>
#include <linux/vmstat.h>

#include "bench.h"

static void nothing(struct kpool_task *task)
{
}

DEFINE_KPOOL_TASK_TYPE(nothing_type, "bench", nothing, NULL);

static long zone_free_pages(struct zone *zone)
{
	long pages = zone_page_state_snapshot(zone, NR_FREE_PAGES);
	int cpu;

	for_each_online_cpu(cpu)
		pages += READ_ONCE(per_cpu_ptr(zone->per_cpu_pageset, cpu)->count);
	return pages;
}

static s64 settled_free_bytes(void)
{
	s64 pages = 0;
	int node, i;

	/* A dead thread's memory comes back through RCU and workqueues in turn. */
	for (i = 0; i < 3; i++) {
		msleep(50);
		rcu_barrier();
	}
	for_each_online_node(node)
		for (i = 0; i < MAX_NR_ZONES; i++)
			if (populated_zone(&NODE_DATA(node)->node_zones[i]))
				pages += zone_free_pages(&NODE_DATA(node)->node_zones[i]);
	return pages * PAGE_SIZE;
}

/* Leaves the pool with one task name's histograms, and no worker. */
static int use_once(struct kpool *pool)
{
	struct kpool_stats stats;
	struct kpool_task task;
	int err;

	kpool_task_init(&task, &nothing_type);
	err = kpool_submit(pool, &task, 0);
	kpool_flush(pool);
	for (;;) {
		kpool_read_stats(pool, &stats);
		if (!stats.workers)
			return err;
		usleep_range(100, 200);
	}
}

int bench_keep_pools(unsigned int count)
{
	static struct kpool *pools[BENCH_POOLS_MAX];
	static unsigned int kept;
	struct kpool_config config;
	int err = 0;

	kpool_config_init(&config);
	config.core_workers = 0;
	config.keepalive_ms = 0;

	while (kept > count)
		kpool_destroy(pools[--kept]);
	while (kept < count && !err) {
		char name[KPOOL_NAME_MAX + 1];

		snprintf(name, sizeof(name), "bench%u", kept);
		pools[kept] = kpool_create(name, &config);
		err = PTR_ERR_OR_ZERO(pools[kept]) ?: use_once(pools[kept++]);
	}
	return err;
}

int bench_memory(unsigned int count)
{
	s64 free_bytes;
	int err;

	bench_keep_pools(0);
	free_bytes = settled_free_bytes();
	err = bench_keep_pools(count);
	bench_report("pool_bytes", div64_s64(free_bytes - settled_free_bytes(), count));
	bench_report("task_bytes", sizeof(struct kpool_task));
	bench_keep_pools(0);
	return err;
}
