// SPDX-License-Identifier: GPL-2.0
/*
 * Everything at once, on a few tasks so that it collides: submits from hard
 * IRQs, softirqs, threads and callbacks, against cancels, flushes, changes of
 * every setting and at last a shutdown. job.c checks for overlaps and that each
 * accepted submit ends once; this file checks the waits and the figures.
 */
#include <linux/hrtimer.h>

#include "test.h"

#define JOBS		32
#define ROUNDS		3

/* A round lasts until it has done this much of each, however slow the machine. */
#define LEAST_CHANGES	60
#define LEAST_FLUSHES	10
#define LEAST_TICKS	200
#define LEAST_RUNS	2000

struct ticker {
	struct hrtimer timer;
	atomic_t ticks;
};

static struct storm {
	struct kpool *pool;
	struct job *jobs;
	struct ticker hard, soft;
	bool calm;

	atomic_t results[KPOOL_DISCARDED + 1];
	atomic_t errors, found_full;
	atomic_t changes, flushes;
} *storm;

static unsigned int roll(unsigned int sides)
{
	return any_u32() % sides;
}

static struct job *any_job(void)
{
	return &storm->jobs[roll(JOBS)];
}

static bool is_calm(void)
{
	return READ_ONCE(storm->calm) || case_is_over();
}

static bool result_is_allowed(int result, struct job *job, unsigned int flags)
{
	bool may_fail = !(flags & KPOOL_NOFAIL);

	switch (result) {
	case KPOOL_QUEUED:
	case KPOOL_PENDING:
	case -ECANCELED:
		return true;
	case KPOOL_RAN:
		return may_fail && flags & KPOOL_MAY_RUN;
	case KPOOL_DISCARDED:
		return may_fail && job->kind & DROPPABLE;
	case -EBUSY:
		return may_fail;
	case -ETIMEDOUT:
	case -EDEADLK:
		return may_fail && flags & KPOOL_MAY_SLEEP;
	case -ESHUTDOWN:
		return figures(storm->pool).state != KPOOL_STATE_RUNNING;
	default:
		return false;
	}
}

/* Submits any job with any of the flags in @allowed. */
static void submit_any(unsigned int allowed)
{
	unsigned int flags = (any_u32() & allowed) | (roll(16) ? 0 : KPOOL_NOFAIL);
	struct job *job = any_job();
	int result = submit(job, flags);

	if (!result_is_allowed(result, job, flags)) {
		fault("a submit with flags %#x returned %d", flags, result);
		return;
	}
	atomic_inc(result < 0 ? &storm->errors : &storm->results[result]);
	if (result > KPOOL_PENDING || result == -EBUSY || result == -ETIMEDOUT ||
	    result == -EDEADLK)
		atomic_inc(&storm->found_full);
}

static void job_body(struct job *job)
{
	if (!roll(4))
		submit_any(KPOOL_MAY_SLEEP | KPOOL_MAY_RUN);
	if (!roll(16))
		usleep_range(50, 100);
	else
		spin_up_to_us(10);
}

static enum hrtimer_restart tick(struct hrtimer *timer)
{
	struct ticker *ticker = container_of(timer, struct ticker, timer);
	int i;

	for (i = 0; i < 4; i++)
		submit_any(0);
	cancel(any_job());
	atomic_inc(&ticker->ticks);
	/* From now, so that a slow CPU is left time for anything else. */
	hrtimer_set_expires(timer, ktime_add_us(ktime_get(), 200 + roll(400)));
	return HRTIMER_RESTART;
}

static void stop_ticker(void *arg)
{
	struct ticker *ticker = arg;

	hrtimer_cancel(&ticker->timer);
}

static void start_ticker(struct ticker *ticker, enum hrtimer_mode mode)
{
	hrtimer_init(&ticker->timer, CLOCK_MONOTONIC, mode);
	ticker->timer.function = tick;
	defer(stop_ticker, ticker);
	hrtimer_start(&ticker->timer, NSEC_PER_MSEC, mode);
}

static void act_submit(void)
{
	int i;

	for (i = roll(32); i; i--)
		submit_any(KPOOL_MAY_SLEEP | KPOOL_MAY_RUN);
}

/* @accepted was read before a wait, so at least that many submits must be over. */
static void check_waited(const char *what, struct job *job, int accepted)
{
	int over = atomic_read(&job->ended) + atomic_read(&job->cancels);

	if (over < accepted)
		fault("%s returned with %d of %d submits over", what, over, accepted);
}

static void act_cancel(void)
{
	struct job *job = any_job();
	int accepted = atomic_read_acquire(&job->accepted);

	cancel_sync(job);
	check_waited("cancel_sync", job, accepted);
	cancel(any_job());
}

static void act_flush(void)
{
	int accepted[JOBS], i;

	for (i = 0; i < JOBS; i++)
		accepted[i] = atomic_read_acquire(&storm->jobs[i].accepted);
	kpool_flush(storm->pool);
	for (i = 0; i < JOBS; i++)
		check_waited("flush", &storm->jobs[i], accepted[i]);
	atomic_inc(&storm->flushes);
}

static void act_change(void)
{
	struct kpool_config change;
	int err;

	kpool_config_init(&change);
	change.max_workers = 1 + roll(6);
	change.core_workers = roll(change.max_workers + 1);
	change.worker_limit = change.max_workers + roll(2);
	change.queue_capacity = roll(3) * roll(8);
	change.queue_limit = change.queue_capacity + roll(2);
	change.keepalive_ms = roll(3) * roll(10);
	change.core_timeout = change.keepalive_ms && roll(2);
	change.growth = roll(KPOOL_GROWTH_WORKERS_FIRST + 1);
	change.reject_policy = roll(KPOOL_POLICY_CUSTOM + 1);
	change.block_timeout_ms = roll(3);
	change.queue_timeout_ms = roll(2);
	change.nice = (int)roll(5) - 2;
	change.rt_priority = !roll(8);
	change.cpus = roll(4) ? cpu_online_mask : cpumask_of(raw_smp_processor_id());

	err = kpool_configure(storm->pool, &change);
	if (err)
		fault("a valid change returned %d", err);
	if (!roll(8))
		kpool_prestart(storm->pool);
	atomic_inc(&storm->changes);
	usleep_range(1000, 3000);
}

static void act_read(void)
{
	struct kpool_stats stats = figures(storm->pool);

	/* One that had wrapped would be far above these. */
	if (stats.workers > 6 || stats.active > 6 || stats.queued > JOBS)
		fault("workers=%llu active=%llu queued=%llu", stats.workers, stats.active,
		      stats.queued);
	usleep_range(500, 1000);
}

static void (*const acts[])(void) = {
	act_submit, act_submit, act_submit, act_cancel, act_cancel,
	act_flush, act_flush, act_change, act_read,
};

static int keep_acting(struct call *call)
{
	while (!is_calm()) {
		acts[call->flags]();
		usleep_range(50, 500);
	}
	return 0;
}

static enum kpool_policy any_policy(struct kpool *pool, struct kpool_task *task,
				    unsigned int flags)
{
	return roll(KPOOL_POLICY_CUSTOM);
}

static void check_figures(void)
{
	struct kpool_stats stats = figures(storm->pool);
	int ran = atomic_read(&storm->results[KPOOL_RAN]);
	int accepted = 0, runs = 0, drops = 0, cancels = 0;
	struct job *job;

	for (job = storm->jobs; job < storm->jobs + JOBS; job++) {
		accepted += atomic_read(&job->accepted);
		runs += atomic_read(&job->runs);
		drops += atomic_read(&job->drops);
		cancels += atomic_read(&job->cancels);
	}
	CHECK_EQ(stats.submitted, accepted + atomic_read(&storm->errors));
	CHECK_EQ(stats.rejected, atomic_read(&storm->errors));
	CHECK_EQ(stats.completed, runs - ran);
	CHECK_EQ(stats.caller_ran, ran);
	CHECK_EQ(stats.dropped, drops);
	CHECK_EQ(stats.cancelled, cancels);
	/* A submit that found the pool full may also end as KPOOL_QUEUED. */
	CHECK(stats.saturated >= atomic_read(&storm->found_full));
	SETTLES(storm->pool, "workers=0 active=0 queued=0");
	report("%d runs, %d by callers, %d drops, %d cancels, %d errors\n",
	       runs, ran, drops, cancels, atomic_read(&storm->errors));
}

static void prepare_storm(unsigned int pool_flags)
{
	struct kpool_config config;
	int i;

	storm = case_alloc(sizeof(*storm));
	kpool_config_init(&config);
	config.flags = pool_flags;
	config.reject = any_policy;
	storm->pool = new_pool_with(&config, "core_workers=2 max_workers=4 queue_capacity=4");
	storm->jobs = new_jobs(storm->pool, JOBS, DROPPABLE);
	for (i = 0; i < JOBS; i++) {
		if (i % 4 == 0)
			set_job_kind(&storm->jobs[i], PLAIN);
		storm->jobs[i].body = job_body;
	}
}

static void run_storm(int (*close)(struct kpool *pool), unsigned int pool_flags)
{
	struct call *calls[ARRAY_SIZE(acts)];
	int i;

	prepare_storm(pool_flags);
	start_ticker(&storm->hard, HRTIMER_MODE_REL_HARD);
	start_ticker(&storm->soft, HRTIMER_MODE_REL_SOFT);
	for (i = 0; i < ARRAY_SIZE(acts); i++)
		calls[i] = start_call(keep_acting, NULL, i);

	AWAIT(atomic_read(&storm->changes) >= LEAST_CHANGES);
	AWAIT(atomic_read(&storm->flushes) >= LEAST_FLUSHES);
	AWAIT(atomic_read(&storm->hard.ticks) >= LEAST_TICKS);
	AWAIT(atomic_read(&storm->soft.ticks) >= LEAST_TICKS);
	AWAIT(figures(storm->pool).completed >= LEAST_RUNS);
	CHECK_EQ(close(storm->pool), 0);
	CHECK_EQ(kpool_await_termination(storm->pool, PATIENCE), 0);

	WRITE_ONCE(storm->calm, true);
	stop_ticker(&storm->hard);
	stop_ticker(&storm->soft);
	for (i = 0; i < ARRAY_SIZE(acts); i++)
		result_of(calls[i]);
	check_figures();
}

static void run_storms(int (*close)(struct kpool *pool))
{
	int i;

	for (i = 0; i < ROUNDS; i++)
		run_storm(close, i % 2 ? KPOOL_RECLAIM : 0);
}

static void every_task_ends_once_through_a_shutdown(void)
{
	run_storms(kpool_shutdown);
}

static void every_task_ends_once_through_a_stop(void)
{
	run_storms(kpool_shutdown_now);
}

const struct test_case storm_cases[] = {
	CASE(every_task_ends_once_through_a_shutdown),
	CASE(every_task_ends_once_through_a_stop),
	{}
};
