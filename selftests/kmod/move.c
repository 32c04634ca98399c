// SPDX-License-Identifier: GPL-2.0
/* A task that is submitted to one pool while it runs in another. */
#include "test.h"

/* Submits a job that is held in its first run to @pool, where it has to wait. */
static void move_to(struct job *job, struct kpool *pool)
{
	AWAIT(in_callback(job));
	job->pool = pool;
	CHECK_EQ(submit(job, 0), KPOOL_QUEUED);
	AWAIT(all_quiet());
	CHECK_EQ(atomic_read(&job->runs), 1);
	CHECK(is_pending(job));
}

static void run_waits_for_one_in_another_pool(void)
{
	struct kpool *first = new_pool("core_workers=2"), *second = new_pool("");
	struct job *job = add_job(first, HELD);

	move_to(job, second);
	job->pool = first;
	CHECK_EQ(submit(job, 0), KPOOL_PENDING);
	release(job);
	SETTLES(first, "completed=1");
	SETTLES(second, "completed=1");
}

static void moved_task_holds_no_worker_and_can_be_cancelled(void)
{
	struct kpool *second = new_pool("max_workers=1"), *third = new_pool("");
	struct job *job = add_job(new_pool(""), HELD);

	move_to(job, second);
	add_job(second, PLAIN);
	SETTLES(second, "active=0 queued=1 completed=1");
	CHECK(cancel(job));

	/* Now two pools have asked to hear of the first run's end. */
	move_to(job, third);
	release(job);
	SETTLES(third, "completed=1");
	SETTLES(second, "completed=1 cancelled=1");
}

static void moved_task_waits_for_a_caller_run(void)
{
	struct job *job = new_job(busy_pool("queue_capacity=0 reject_policy=caller_runs"), HELD);

	start_submit(job, KPOOL_MAY_RUN);
	move_to(job, new_pool(""));
	release(job);
	SETTLES(job->pool, "completed=1");
}

static void drop_waits_for_a_run_in_another_pool(void)
{
	struct kpool *full = busy_pool("queue_capacity=0 reject_policy=discard");
	struct job *job = add_job(new_pool(""), HELD | DROPPABLE);

	AWAIT(in_callback(job));
	job->pool = full;
	CHECK_EQ(submit(job, 0), KPOOL_DISCARDED);
	AWAIT(all_quiet());
	CHECK_EQ(atomic_read(&job->drops), 0);
	CHECK(is_pending(job));
	release(job);
	AWAIT(atomic_read(&job->drops) == 1);
}

static void cancel_sync_waits_for_a_run_in_another_pool(void)
{
	struct job *job = add_job(new_pool(""), HELD);
	struct call *call;

	move_to(job, new_pool(""));
	call = start_cancel_sync(job);
	CHECK(blocks(call));
	release(job);
	CHECK_EQ(result_of(call), true);
	CHECK(has_run(job));
}

static void caller_runs_a_task_only_once_it_has_ended_elsewhere(void)
{
	struct kpool *full = busy_pool("queue_capacity=0 reject_policy=caller_runs");
	struct kpool *first = new_pool("");
	struct job *job = add_job(first, HELD);

	AWAIT(in_callback(job));
	job->pool = full;
	CHECK_EQ(submit(job, KPOOL_MAY_RUN), -EBUSY);
	release(job);
	kpool_flush(first);
	CHECK_EQ(submit(job, KPOOL_MAY_RUN), KPOOL_RAN);
}

static void task_outlives_the_pool_that_it_ran_in(void)
{
	struct job *job = add_job(new_pool(""), PLAIN);

	destroy_pool(job->pool);
	job->pool = new_pool("");
	CHECK_EQ(submit(job, 0), KPOOL_QUEUED);
	SETTLES(job->pool, "completed=1");
}

#define HOPS	2000

static void hop(struct job *job)
{
	if (atomic_read(&job->runs) == HOPS)
		return;
	swap(job->pool, job->peer->pool);
	job->result |= submit(job, 0);
	/* The next run is free to start now, if the pools let it. */
	spin_up_to_us(5);
}

static void task_hops_between_pools_without_overlap(void)
{
	struct job *job = new_job(new_pool("core_workers=2"), PLAIN);

	job->peer = new_job(new_pool("core_workers=2"), PLAIN);
	job->body = hop;
	CHECK_EQ(submit(job, 0), KPOOL_QUEUED);
	AWAIT(atomic_read(&job->ended) == HOPS);
	CHECK_EQ(job->result, KPOOL_QUEUED);
}

const struct test_case move_cases[] = {
	CASE(run_waits_for_one_in_another_pool),
	CASE(drop_waits_for_a_run_in_another_pool),
	CASE(cancel_sync_waits_for_a_run_in_another_pool),
	CASE(moved_task_holds_no_worker_and_can_be_cancelled),
	CASE(moved_task_waits_for_a_caller_run),
	CASE(caller_runs_a_task_only_once_it_has_ended_elsewhere),
	CASE(task_outlives_the_pool_that_it_ran_in),
	CASE(task_hops_between_pools_without_overlap),
	{}
};
