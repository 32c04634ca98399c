// SPDX-License-Identifier: GPL-2.0
/* Storms of bare tasks, submitted singly or in batches, and of timed ones. */
#include "storm.h"

#define ROUNDS	3

static void submit_any(unsigned int allowed)
{
	unsigned int flags = any_flags(allowed);
	struct job *job = any_job();

	check_result(submit(job, flags), job, flags);
}

static void cancel_any(void)
{
	cancel(any_job());
}

static void cancel_any_sync(void)
{
	struct job *job = any_job();
	int accepted = atomic_read_acquire(&job->accepted);

	cancel_sync(job);
	check_waited("cancel_sync", job, accepted);
}

static void flush_all(void)
{
	int accepted[STORM_JOBS], i;

	for (i = 0; i < STORM_JOBS; i++)
		accepted[i] = atomic_read_acquire(&storm->jobs[i].accepted);
	kpool_flush(storm->pool);
	for (i = 0; i < STORM_JOBS; i++)
		check_waited("flush", &storm->jobs[i], accepted[i]);
}

static void check_figures(void)
{
	struct kpool_stats stats = figures(storm->pool);
	int ran = atomic_read(&storm->ran);
	int accepted = 0, runs = 0, drops = 0, cancels = 0;
	struct job *job;

	for (job = storm->jobs; job < storm->jobs + STORM_JOBS; job++) {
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
	report("%d runs, %d by callers, %d drops, %d cancels, %d errors\n",
	       runs, ran, drops, cancels, atomic_read(&storm->errors));
}

static const struct storm_kind singles = {
	.offer = submit_any,
	.withdraw = cancel_any,
	.waits = { cancel_any_sync, flush_all },
	.end = check_figures,
};

static void run_rounds(int (*close)(struct kpool *pool))
{
	int i;

	for (i = 0; i < ROUNDS; i++)
		run_storm(&singles, close, i % 2 ? KPOOL_RECLAIM : 0);
}

static void every_task_ends_once_through_a_shutdown(void)
{
	run_rounds(kpool_shutdown);
}

static void every_task_ends_once_through_a_stop(void)
{
	run_rounds(kpool_shutdown_now);
}

static void submit_any_batch(unsigned int allowed)
{
	unsigned int flags = any_flags(allowed);
	struct kpool_task *tasks[6];
	int results[ARRAY_SIZE(tasks)], count = roll(ARRAY_SIZE(tasks) + 1), i;

	for (i = 0; i < count; i++)
		tasks[i] = &any_job()->task;
	submit_batch(storm->pool, tasks, results, count, flags);
	for (i = 0; i < count; i++)
		check_result(results[i], container_of(tasks[i], struct job, task), flags);
}

static void every_task_of_a_batch_ends_once(void)
{
	static const struct storm_kind batches = {
		.offer = submit_any_batch,
		.withdraw = cancel_any,
		.waits = { cancel_any_sync, flush_all },
		.end = check_figures,
	};

	run_storms(&batches);
}

static void delay_any(unsigned int allowed)
{
	unsigned long delay = roll(16) ? roll(3) : FAR_OFF;
	struct job *job = any_job();

	if (roll(4))
		check_result((roll(4) ? delay_job : retime_job)(job, delay), job, KPOOL_NOFAIL);
	else
		kpool_run_now(&job->timed);
}

static void flush_due(void)
{
	kpool_flush(storm->pool);
}

static void every_delayed_task_ends_once(void)
{
	static const struct storm_kind delayed = {
		.job_kind = DELAYED,
		.offer = delay_any,
		.withdraw = cancel_any,
		.waits = { cancel_any_sync, flush_due },
	};

	run_storms(&delayed);
}

/*
 * A start that finds the drop of a cancelled run gets KPOOL_PENDING, like one that
 * changes nothing. So a job is marked from its start to its cancel, and started only
 * if it is not.
 */
static void repeat_any(unsigned int allowed)
{
	struct job *job = any_job();
	int result;

	if (atomic_xchg(mark_of(job), true)) {
		if (!roll(4))
			kpool_run_now(&job->timed);
		return;
	}

	result = (roll(2) ? repeat_at_rate : repeat_with_pause)(job, roll(2), 1 + roll(2));
	check_result(result, job, KPOOL_NOFAIL);
	if (result == KPOOL_PENDING)
		atomic_inc(&job->accepted);
	if (result < 0)
		atomic_set(mark_of(job), false);
}

static void end_repeats(struct job *job, bool (*fn)(struct job *job))
{
	if (fn(job) && !atomic_xchg(mark_of(job), false))
		fault("two cancels ended one periodic task");
}

static void end_any(void)
{
	end_repeats(any_job(), cancel);
}

static void end_any_sync(void)
{
	struct job *job = any_job();
	int accepted = atomic_read_acquire(&job->accepted);

	end_repeats(job, cancel_sync);
	check_waited("cancel_sync", job, accepted);
}

static void every_periodic_task_ends_once(void)
{
	static const struct storm_kind periodic = {
		.job_kind = PERIODIC,
		.offer = repeat_any,
		.withdraw = end_any,
		.waits = { end_any_sync, flush_due },
	};

	run_storms(&periodic);
}

const struct test_case storm_cases[] = {
	CASE(every_task_ends_once_through_a_shutdown),
	CASE(every_task_ends_once_through_a_stop),
	CASE(every_task_of_a_batch_ends_once),
	CASE(every_delayed_task_ends_once),
	CASE(every_periodic_task_ends_once),
	CASE(every_future_ends_once),
	CASE(every_member_of_a_group_ends_once),
	{}
};
