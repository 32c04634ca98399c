// SPDX-License-Identifier: GPL-2.0
/* KPOOL_ORDERED: one task at a time, in submit order, whatever is set. */
#include "test.h"

static void settings_that_break_the_order_are_refused(void)
{
	static const char *const bad[] = {
		"max_workers=2", "core_workers=2", "reject_policy=caller_runs",
	};
	struct kpool *pool = flagged_pool(KPOOL_ORDERED, "");
	int i;

	for (i = 0; i < ARRAY_SIZE(bad); i++) {
		CHECK_EQ(creation_error("test", KPOOL_ORDERED, bad[i]), -EINVAL);
		CHECK_EQ(configure(pool, bad[i]), -EINVAL);
	}
	SET(pool, "core_workers=0 max_workers=1 reject_policy=block");
	CHECK_EQ(creation_error("test", KPOOL_ORDERED << 1, ""), -EINVAL);
	flagged_pool(KPOOL_ORDERED | KPOOL_FREEZABLE | KPOOL_RECLAIM, "");
}

static void check_in_order(const char *settings)
{
	struct kpool *pool = flagged_pool(KPOOL_ORDERED, settings);
	struct job *jobs = new_jobs(pool, 50, HELD);
	int i;

	SET(pool, "queue_capacity=10");
	for (i = 0; i < 50; i++)
		CHECK_EQ(submit(&jobs[i], KPOOL_NOFAIL), KPOOL_QUEUED);
	SETTLES(pool, "workers=1 active=1 queued=49");
	release_all();
	SETTLES(pool, "completed=50 peak_workers=1");
	for (i = 1; i < 50; i++)
		CHECK_EQ(jobs[i].order, jobs[i - 1].order + 1);
}

static void no_growth_adds_a_second_worker(void)
{
	check_in_order("growth=queue_first");
	check_in_order("growth=workers_first");
	check_in_order("growth=auto");
}

static enum kpool_policy let_caller_run(struct kpool *pool, struct kpool_task *task,
					unsigned int flags)
{
	return KPOOL_POLICY_CALLER_RUNS;
}

static void custom_handler_cannot_make_the_caller_run(void)
{
	struct kpool_config config;
	struct kpool *pool;

	kpool_config_init(&config);
	config.flags = KPOOL_ORDERED;
	config.reject = let_caller_run;
	pool = busy_pool_with(&config, "queue_capacity=0 reject_policy=custom");
	CHECK_EQ(submit(new_job(pool, PLAIN), KPOOL_MAY_RUN), -EBUSY);
}

static void check_keeps_its_place(struct job *job, struct kpool *pool)
{
	struct job *behind;

	AWAIT(in_callback(job));
	job->pool = pool;
	CHECK_EQ(submit(job, 0), KPOOL_QUEUED);
	behind = add_job(pool, PLAIN);
	AWAIT(all_quiet());
	CHECK(is_pending(job) && is_pending(behind));
	release(job);
	AWAIT(has_run(behind));
	CHECK_EQ(atomic_read(&job->ended), 2);
	CHECK(job->order < behind->order);
}

static void task_that_still_runs_keeps_its_place(void)
{
	struct kpool *pool = flagged_pool(KPOOL_ORDERED, "");

	check_keeps_its_place(add_job(pool, HELD), pool);
	check_keeps_its_place(add_job(new_pool(""), HELD), pool);
}

static void cancel_of_a_task_that_runs_elsewhere_frees_those_behind(void)
{
	struct job *job = add_job(new_pool(""), HELD), *behind;

	AWAIT(in_callback(job));
	job->pool = flagged_pool(KPOOL_ORDERED, "");
	CHECK_EQ(submit(job, 0), KPOOL_QUEUED);
	behind = add_job(job->pool, PLAIN);
	AWAIT(all_quiet());
	CHECK(cancel(job));
	AWAIT(has_run(behind));
}

static atomic_t inside;

static void run_alone(struct job *job)
{
	if (atomic_inc_return(&inside) != 1)
		fault("two tasks of an ordered pool overlap");
	spin_up_to_us(20);
	atomic_dec(&inside);
}

static void order_outlasts_the_worker(void)
{
	struct kpool *pool = flagged_pool(KPOOL_ORDERED, "core_workers=0 keepalive_ms=0");
	struct job *jobs = new_jobs(pool, 300, PLAIN);
	int i;

	SET(pool, "growth=workers_first");
	for (i = 0; i < 300; i++) {
		jobs[i].body = run_alone;
		CHECK_EQ(submit(&jobs[i], 0), KPOOL_QUEUED);
		if (i % 10 == 0)
			kpool_flush(pool);
		spin_up_to_us(50);
	}
	SETTLES(pool, "completed=300 workers=0 peak_workers=1");
	for (i = 1; i < 300; i++)
		CHECK_EQ(jobs[i].order, jobs[i - 1].order + 1);
}

const struct test_case ordered_cases[] = {
	CASE(settings_that_break_the_order_are_refused),
	CASE(no_growth_adds_a_second_worker),
	CASE(custom_handler_cannot_make_the_caller_run),
	CASE(task_that_still_runs_keeps_its_place),
	CASE(cancel_of_a_task_that_runs_elsewhere_frees_those_behind),
	CASE(order_outlasts_the_worker),
	{}
};
