// SPDX-License-Identifier: GPL-2.0
/*
 * growth = auto: threads for tasks that sleep, and none for tasks that compute.
 *
 * The scheduler tells no module that a thread has blocked, so while tasks wait a
 * timer counts the workers that sleep. It is an hrtimer because tasks often sleep
 * until a tick, and at the tick they would all look runnable.
 */

#include "balance.h"
#include "grow.h"
#include "runner.h"

/* The time between samples doubles while none adds a worker. */
#define KPOOL_GROW_FIRST_NS	(200 * NSEC_PER_USEC)
#define KPOOL_GROW_LAST_NS	(32 * KPOOL_GROW_FIRST_NS)

/* Workers go once they have been a crowd for this long. */
#define KPOOL_CROWD_JIFFIES	HZ

void kpool_grower_start(struct kpool *pool)
{
	kpool_assert_locked(pool);

	pool->grower.on = true;
	hrtimer_start(&pool->grower.timer, pool->grower.period_ns, HRTIMER_MODE_REL_SOFT);
}

static void kpool_count_sleeper(struct kpool *pool, struct kpool_runner *runner, void *count)
{
	if (runner->is_worker && runner->task && !task_is_running(runner->thread))
		++*(unsigned int *)count;
}

static unsigned int kpool_usable_cpus(const struct kpool *pool)
{
	/* A mask that is being changed miscounts for one sample. */
	return data_race(cpumask_weight_and(pool->cpus, cpu_online_mask)) ?: num_online_cpus();
}

/* Threads that were added for sleeping tasks are a burden once the tasks compute. */
static void kpool_judge_crowd(struct kpool *pool, unsigned int runnable, unsigned int cpus)
{
	struct kpool_grower *grower = &pool->grower;

	if (runnable <= KPOOL_CROWD_PER_CPU * cpus) {
		grower->crowd = 0;
		if (runnable <= cpus)
			grower->surplus = 0;
	} else if (!grower->crowd) {
		grower->crowd = runnable;
		grower->crowd_since = jiffies;
	} else {
		grower->crowd = min(grower->crowd, runnable);
		if (time_after(jiffies, grower->crowd_since + KPOOL_CROWD_JIFFIES)) {
			grower->surplus = grower->crowd - cpus;
			grower->crowd = 0;
		}
	}
}

static void kpool_grow(struct kpool *pool, long sleepers, long cpus)
{
	long workers = pool->workers, waiting = kpool_unfinished(pool) - workers;
	/* While tasks wait, one that is idle or has no thread yet is about to run. */
	long runnable = max(workers + min(waiting, 0L) - sleepers, 0L);
	long more = min3(waiting, cpus - runnable, pool->config.max_workers - workers);
	struct kpool_grower *grower = &pool->grower;

	grower->cpus = cpus;
	if (pool->config.growth != KPOOL_GROWTH_AUTO || !kpool_grower_needed(pool)) {
		grower->period_ns = KPOOL_GROW_FIRST_NS;
		kpool_judge_crowd(pool, 0, cpus);
		return;
	}

	if (more > 0)
		kpool_add_workers(pool, more);
	grower->period_ns = more > 0 ? KPOOL_GROW_FIRST_NS :
				       min_t(u32, 2 * grower->period_ns, KPOOL_GROW_LAST_NS);
	kpool_judge_crowd(pool, runnable, cpus);
}

/* The balance starts it again, under the locks, if it is still needed. */
static enum hrtimer_restart kpool_grower_fires(struct hrtimer *timer)
{
	struct kpool *pool = container_of(timer, struct kpool, grower.timer);
	unsigned int sleepers = 0, cpus = kpool_usable_cpus(pool);
	unsigned long flags;

	kpool_runners_visit(pool, kpool_count_sleeper, &sleepers);

	flags = kpool_lock(pool);
	pool->grower.on = false;
	kpool_grow(pool, sleepers, cpus);
	kpool_commit(pool, flags);
	return HRTIMER_NORESTART;
}

void kpool_grower_init(struct kpool *pool)
{
	hrtimer_init(&pool->grower.timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_SOFT);
	pool->grower.timer.function = kpool_grower_fires;
	pool->grower.period_ns = KPOOL_GROW_FIRST_NS;
}
