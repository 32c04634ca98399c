// SPDX-License-Identifier: GPL-2.0
/* Tasks that run once, after a delay. closing.c has what a shutdown does to them. */
#include "test.h"

static struct job *armed_job(struct kpool *pool, unsigned int kind)
{
	struct job *job = new_job(pool, DELAYED | kind);

	CHECK_EQ(delay_job(job, FAR_OFF), KPOOL_QUEUED);
	return job;
}

static struct job *running_job(void)
{
	struct job *job = add_job(new_pool("core_workers=2"), DELAYED | HELD);

	AWAIT(in_callback(job));
	return job;
}

static void task_never_runs_early(void)
{
	struct job *jobs = new_jobs(new_pool(""), 16, DELAYED);
	unsigned long due[16];
	int i;

	for (i = 0; i < 16; i++) {
		due[i] = jiffies + 2 * i;
		CHECK_EQ(delay_job(&jobs[i], 2 * i), KPOOL_QUEUED);
	}
	SETTLES(jobs->pool, "completed=16 scheduled=0");
	for (i = 0; i < 16; i++)
		CHECK(time_after_eq(jobs[i].started, due[i]) && !is_pending(&jobs[i]));
}

static void task_not_yet_due_is_only_counted(void)
{
	static const unsigned long delays[] = { FAR_OFF, MAX_JIFFY_OFFSET, LONG_MAX, ULONG_MAX };
	struct job *jobs = new_jobs(new_pool(""), 4, DELAYED), *near;
	int i;

	for (i = 0; i < 4; i++) {
		CHECK(!is_pending(&jobs[i]));
		CHECK_EQ(delay_job(&jobs[i], delays[i]), KPOOL_QUEUED);
		CHECK_EQ(delay_job(&jobs[i], 0), KPOOL_PENDING);
		CHECK(is_pending(&jobs[i]));
	}
	result_of(start_flush(jobs->pool));
	SETTLES(jobs->pool, "scheduled=4 queued=0 submitted=0 workers=0");

	/* A delay that had wrapped would fall due before this one. */
	near = new_job(jobs->pool, DELAYED);
	CHECK_EQ(delay_job(near, 3), KPOOL_QUEUED);
	AWAIT(has_run(near));
	SETTLES(jobs->pool, "scheduled=4 completed=1");
}

static void reschedule_moves_the_time_either_way(void)
{
	struct job *job = add_job(busy_pool(""), DELAYED);
	unsigned long due;

	SETTLES(job->pool, "queued=1 scheduled=0");
	CHECK_EQ(retime_job(job, FAR_OFF), KPOOL_PENDING);
	SETTLES(job->pool, "queued=0 scheduled=1");
	CHECK_EQ(retime_job(job, 1), KPOOL_PENDING);
	CHECK_EQ(retime_job(job, FAR_OFF), KPOOL_PENDING);
	release_all();
	SETTLES(job->pool, "completed=1 scheduled=1");

	due = jiffies + 5;
	CHECK_EQ(retime_job(job, 5), KPOOL_PENDING);
	AWAIT(has_run(job));
	CHECK(time_after_eq(job->started, due));
	CHECK_EQ(retime_job(job, 1), KPOOL_QUEUED);
	SETTLES(job->pool, "completed=3 scheduled=0");
}

static void run_now_hastens_only_a_pending_task(void)
{
	struct job *job = armed_job(busy_pool(""), PLAIN), *behind;

	CHECK(kpool_run_now(&job->timed));
	behind = add_job(job->pool, PLAIN);
	CHECK(kpool_run_now(&job->timed));
	SETTLES(job->pool, "queued=2 scheduled=0");
	release_all();
	AWAIT(has_run(job) && has_run(behind));
	CHECK(job->order < behind->order);
	CHECK(!kpool_run_now(&job->timed));
	SETTLES(job->pool, "completed=3 scheduled=0");
}

static void cancel_works_until_the_run_starts(void)
{
	struct job *job = armed_job(busy_pool(""), DROPPABLE);

	CHECK(cancel(job) && !is_pending(job) && !cancel(job));
	CHECK_EQ(delay_job(job, 0), KPOOL_QUEUED);
	CHECK(cancel(job) && !is_pending(job) && !cancel_sync(job));
	CHECK_EQ(delay_job(job, FAR_OFF), KPOOL_QUEUED);
	CHECK(cancel_sync(job));
	SETTLES(job->pool, "scheduled=0 queued=0");

	job = running_job();
	CHECK(!is_pending(job) && !cancel(job));
}

static void schedule_again(struct job *job)
{
	job->result = delay_job(job, 1);
}

static void cancel_sync_ends_a_task_that_reschedules_itself(void)
{
	struct job *job = running_job();
	struct call *call;

	job->body = schedule_again;
	call = start_cancel_sync(job);
	CHECK(blocks(call));
	CHECK_EQ(retime_job(job, 0), -ECANCELED);
	release(job);
	CHECK_EQ(result_of(call), false);
	CHECK(has_run(job) && !is_pending(job));
	CHECK_EQ(job->result, -ECANCELED);

	CHECK_EQ(delay_job(job, 0), KPOOL_QUEUED);
	AWAIT(atomic_read(&job->ended) > 5);
}

static void task_due_during_its_run_waits_for_it(void)
{
	struct job *job = running_job();

	CHECK_EQ(delay_job(job, 1), KPOOL_QUEUED);
	SETTLES(job->pool, "scheduled=0 submitted=2 active=1");
	CHECK_EQ(atomic_read(&job->runs), 1);
	release(job);
	SETTLES(job->pool, "completed=2");
}

static void full_pool_queues_a_due_task_under_each_policy(void)
{
	static const char *const policies[] = {
		"reject_policy=abort", "reject_policy=caller_runs", "reject_policy=discard",
		"reject_policy=discard_oldest", "reject_policy=block",
	};
	struct job *jobs = new_jobs(busy_pool("queue_capacity=0"), 5, DELAYED | DROPPABLE);
	int i;

	for (i = 0; i < 5; i++) {
		SET(jobs->pool, policies[i]);
		CHECK_EQ(delay_job(&jobs[i], 1), KPOOL_QUEUED);
		AWAIT(figures(jobs->pool).queued == i + 1);
	}
	release_all();
	SETTLES(jobs->pool, "completed=6 rejected=0 dropped=0");
}

static void queued_task_is_dropped_like_any_other(void)
{
	struct kpool *pool = busy_pool("queue_capacity=2 reject_policy=discard_oldest");
	struct job *jobs = add_jobs(pool, 2, DELAYED | DROPPABLE);
	struct job *precious = add_job(pool, DELAYED), *armed = armed_job(pool, DROPPABLE);

	add_job(pool, DROPPABLE);
	AWAIT(was_dropped(&jobs[0], -EBUSY));
	SET(pool, "queue_timeout_ms=1");
	msleep(20);
	release_all();
	AWAIT(was_dropped(&jobs[1], -ETIMEDOUT) && has_run(precious));
	CHECK(is_pending(armed));
}

static void chosen_drop_cannot_be_cancelled_or_moved(void)
{
	struct kpool *pool = busy_pool("queue_capacity=2 reject_policy=discard_oldest");
	struct job *slow = add_job(pool, DROPPABLE | HELD_DROP);
	struct job *job = add_job(pool, DELAYED | DROPPABLE);

	add_jobs(pool, 2, DROPPABLE);
	CHECK(is_pending(job) && !cancel(job));
	CHECK_EQ(retime_job(job, FAR_OFF), KPOOL_PENDING);
	release(slow);
	AWAIT(was_dropped(job, -EBUSY));
	SETTLES(pool, "scheduled=0 dropped=2");
}

static int call_delay(struct call *call)
{
	return retime_job(call->arg, FAR_OFF);
}

static int call_run_now(struct call *call)
{
	return kpool_run_now(call->arg);
}

static void hard_interrupt_schedules_and_cancels(void)
{
	struct job *job = new_job(new_pool(""), DELAYED);

	CHECK_EQ(in_hard_irq(call_delay, job), KPOOL_QUEUED);
	CHECK(in_hard_irq(call_cancel, job));
	CHECK_EQ(in_hard_irq(call_delay, job), KPOOL_QUEUED);
	CHECK(in_hard_irq(call_run_now, &job->timed));
	AWAIT(has_run(job));
}

const struct test_case delayed_cases[] = {
	CASE(task_never_runs_early),
	CASE(task_not_yet_due_is_only_counted),
	CASE(reschedule_moves_the_time_either_way),
	CASE(run_now_hastens_only_a_pending_task),
	CASE(cancel_works_until_the_run_starts),
	CASE(cancel_sync_ends_a_task_that_reschedules_itself),
	CASE(task_due_during_its_run_waits_for_it),
	CASE(full_pool_queues_a_due_task_under_each_policy),
	CASE(queued_task_is_dropped_like_any_other),
	CASE(chosen_drop_cannot_be_cancelled_or_moved),
	CASE(hard_interrupt_schedules_and_cancels),
	{}
};
