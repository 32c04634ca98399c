// SPDX-License-Identifier: GPL-2.0
/* Which submits add a worker, which wait, and in what order tasks start. */
#include <linux/irqflags.h>

#include "test.h"

static void queue_first_fills_core_then_queue_then_max(void)
{
	struct kpool *pool = new_pool("core_workers=2 max_workers=4 queue_capacity=2");

	add_jobs(pool, 2, HELD);
	SETTLES(pool, "workers=2 active=2 queued=0");
	add_jobs(pool, 2, HELD);
	SETTLES(pool, "workers=2 active=2 queued=2");
	add_jobs(pool, 2, HELD);
	SETTLES(pool, "workers=4 active=4 queued=2 saturated=0");
	CHECK_EQ(submit(new_job(pool, PLAIN), 0), -EBUSY);
	SETTLES(pool, "submitted=7 rejected=1 saturated=1");
}

static void workers_first_fills_max_then_queue(void)
{
	struct kpool *pool = new_pool("core_workers=1 max_workers=4 queue_capacity=2");

	SET(pool, "growth=workers_first");
	add_jobs(pool, 4, HELD);
	SETTLES(pool, "workers=4 active=4 queued=0 peak_queued=0");
	add_jobs(pool, 2, HELD);
	SETTLES(pool, "workers=4 active=4 queued=2");
	CHECK_EQ(submit(new_job(pool, PLAIN), 0), -EBUSY);
}

static struct kpool *after_three_in_turn(const char *settings)
{
	struct kpool *pool = new_pool(settings);
	int i;

	for (i = 0; i < 3; i++) {
		add_job(pool, PLAIN);
		kpool_flush(pool);
	}
	return pool;
}

static void queue_first_fills_core_past_idle_workers(void)
{
	SETTLES(after_three_in_turn("core_workers=2 max_workers=4"), "workers=2 completed=3");
}

static void workers_first_reuses_an_idle_worker(void)
{
	SETTLES(after_three_in_turn("core_workers=1 max_workers=4 growth=workers_first"),
		"workers=1 completed=3");
}

static void core_0_still_gets_one_worker(void)
{
	struct kpool *pool = new_pool("core_workers=0 max_workers=4");

	add_jobs(pool, 3, HELD);
	SETTLES(pool, "workers=1 active=1 queued=2");
}

/* With interrupts off, the burst is likely over before any thread exists. */
static int accepted_in_a_burst(const char *settings)
{
	struct job *jobs = new_jobs(new_pool(settings), 20, HELD);
	int i, accepted = 0;

	local_irq_disable();
	for (i = 0; i < 20; i++)
		accepted += submit(&jobs[i], 0) == KPOOL_QUEUED;
	local_irq_enable();
	AWAIT(in_callback(&jobs[1]));
	return accepted;
}

static void burst_is_admitted_by_count(void)
{
	CHECK_EQ(accepted_in_a_burst("core_workers=2 max_workers=4 queue_capacity=2"), 6);
	CHECK_EQ(accepted_in_a_burst("core_workers=0 max_workers=3 queue_capacity=0"), 3);
	CHECK_EQ(accepted_in_a_burst("max_workers=4 queue_capacity=2 growth=workers_first"), 6);
}

static void finished_task_frees_its_room_before_flush_returns(void)
{
	struct kpool *pool = new_pool("max_workers=1 queue_capacity=0");
	struct job *job = new_job(pool, PLAIN);
	int i;

	for (i = 1; i <= 200; i++) {
		CHECK_EQ(submit(job, 0), KPOOL_QUEUED);
		kpool_flush(pool);
		CHECK_EQ(figures(pool).completed, i);
	}
	SETTLES(pool, "peak_workers=1 peak_queued=0 saturated=0");
}

static void one_worker_keeps_submit_order(void)
{
	struct kpool *pool = new_pool("max_workers=1");
	struct job *jobs = add_jobs(pool, 1000, PLAIN);
	int i;

	SETTLES(pool, "completed=1000");
	for (i = 1; i < 1000; i++)
		CHECK_EQ(jobs[i].order, jobs[i - 1].order + 1);
}

static void any_freed_worker_takes_the_oldest(void)
{
	struct kpool *pool = new_pool("core_workers=3 max_workers=3");
	struct job *jobs = add_jobs(pool, 12, HELD);
	int i;

	SETTLES(pool, "active=3 queued=9");
	for (i = 3; i < 12; i++) {
		release_one();
		AWAIT(in_callback(&jobs[i]));
	}
}

static void overflow_worker_takes_the_oldest(void)
{
	struct kpool *pool = busy_pool("max_workers=2 queue_capacity=2");
	struct job *jobs = add_jobs(pool, 3, HELD);

	SETTLES(pool, "workers=2 active=2 queued=2");
	AWAIT(in_callback(&jobs[0]));
	CHECK(is_pending(&jobs[1]) && is_pending(&jobs[2]));
}

static void burst_is_not_stranded_behind_its_blocked_head(void)
{
	struct kpool *pool = new_pool("core_workers=4 max_workers=4");
	struct job *rest;
	int blocked, i;

	CHECK_EQ(kpool_prestart(pool), 0);
	for (blocked = 0; blocked < 30; blocked++) {
		SETTLES(pool, "workers=4 active=0 queued=0");
		add_jobs(pool, 1 + blocked % 3, HELD);
		rest = add_jobs(pool, 8, PLAIN);
		for (i = 0; i < 8; i++)
			AWAIT(has_run(&rest[i]));
		release_all();
	}
}

static void peaks_outlast_the_load(void)
{
	struct kpool *pool = new_pool("core_workers=0 max_workers=3 queue_capacity=5");

	SET(pool, "keepalive_ms=0");
	add_jobs(pool, 8, HELD);
	release_all();
	SETTLES(pool, "workers=0 queued=0 completed=8 peak_workers=3 peak_queued=5");
	add_job(pool, PLAIN);
	SETTLES(pool, "workers=0 completed=9 peak_workers=3 peak_queued=5");
}

/* No one reads the figures while the queue is long, and it never reaches its bound. */
static void peak_queued_needs_no_reader(void)
{
	struct kpool *pool = busy_pool("queue_capacity=100");

	add_jobs(pool, 37, PLAIN);
	release_all();
	kpool_flush(pool);
	SETTLES(pool, "queued=0 peak_queued=37");
}

const struct test_case admission_cases[] = {
	CASE(queue_first_fills_core_then_queue_then_max),
	CASE(workers_first_fills_max_then_queue),
	CASE(queue_first_fills_core_past_idle_workers),
	CASE(workers_first_reuses_an_idle_worker),
	CASE(core_0_still_gets_one_worker),
	CASE(burst_is_admitted_by_count),
	CASE(finished_task_frees_its_room_before_flush_returns),
	CASE(one_worker_keeps_submit_order),
	CASE(any_freed_worker_takes_the_oldest),
	CASE(overflow_worker_takes_the_oldest),
	CASE(burst_is_not_stranded_behind_its_blocked_head),
	CASE(peaks_outlast_the_load),
	CASE(peak_queued_needs_no_reader),
	{}
};
