// SPDX-License-Identifier: GPL-2.0
/*
 * Storms of futures, alone and in groups. A future serves once, so each is audited
 * and made anew as soon as it may be. A job's mark counts those who use it.
 */
#include "storm.h"

#define SHUT		(-1)
#define GROUP_SIZE	8

static struct job *borrow_any(void)
{
	struct job *job = any_job();

	return atomic_inc_unless_negative(mark_of(job)) ? job : NULL;
}

static void give_back(struct job *job)
{
	atomic_dec_return(mark_of(job));
}

static bool try_shut(struct job *job)
{
	return !atomic_cmpxchg(mark_of(job), 0, SHUT);
}

static void renew(struct job *job)
{
	audit_job(job);
	set_job_kind(job, job->kind);
	job->value = roll(3) ? roll(100) : -EIO;
	job->refusal = 0;
	job->grouped = false;
	atomic_set(&job->accepted, 0);
	atomic_set(&job->runs, 0);
	atomic_set(&job->ended, 0);
	atomic_set(&job->cancels, 0);
}

static void submit_future(struct job *job, unsigned int allowed)
{
	unsigned int flags = any_flags(allowed);
	int result = submit(job, flags);

	if (result != -EALREADY)
		check_result(result, job, flags);
}

static void submit_any(unsigned int allowed)
{
	struct job *job = borrow_any();

	if (job) {
		submit_future(job, allowed);
		give_back(job);
	}
}

static void cancel_any(void)
{
	struct job *job = borrow_any();

	if (job) {
		cancel(job);
		give_back(job);
	}
}

static void renew_and_submit_any(unsigned int allowed)
{
	struct job *job = any_job();

	if (try_shut(job)) {
		if (kpool_future_done(&job->future))
			renew(job);
		atomic_set_release(mark_of(job), 0);
	}
	submit_any(allowed);
}

static void wait_for_any(void)
{
	struct job *job = borrow_any();

	if (!job)
		return;
	submit_future(job, MAY_ANYTHING);
	if (!kpool_future_wait_timeout(&job->future, roll(2)))
		kpool_future_wait(&job->future);
	if (!kpool_future_done(&job->future) || in_callback(job))
		fault("a wait for a future returned too soon");
	give_back(job);
}

void every_future_ends_once(void)
{
	static const struct storm_kind futures = {
		.job_kind = FUTURE,
		.offer = renew_and_submit_any,
		.withdraw = cancel_any,
		.waits = { wait_for_any, wait_for_any },
	};

	run_storms(&futures);
}

/* Each of the four threads that wait makes groups from a quarter of the jobs. */
static unsigned long quarters_taken;

static void shut_all(void)
{
	int i;

	for (i = 0; i < STORM_JOBS; i++)
		atomic_set(&storm->marks[i], SHUT);
}

static void check_verdict(struct job *jobs, int error, bool raced, struct kpool_future *winner)
{
	bool failed = false, succeeded = false, has_error = false;
	struct job *job;
	int result;

	for (job = jobs; job < jobs + GROUP_SIZE; job++) {
		if (!kpool_future_done(&job->future) || in_callback(job))
			fault("a wait for a group returned too soon");
		result = kpool_future_result(&job->future);
		failed |= result < 0;
		succeeded |= result >= 0;
		has_error |= result == error;
	}
	if (failed ? error >= 0 || !has_error : error)
		fault("a wait for a group returned %d", error);
	if (raced && (winner ? kpool_future_result(winner) < 0 : succeeded))
		fault("a wait for the first success gave the wrong answer");
}

static void run_group(struct job *jobs)
{
	struct kpool_future *winner = NULL;
	struct kpool_group group;
	bool raced = !roll(4);
	struct job *job;

	kpool_group_init(&group);
	for (job = jobs; job < jobs + GROUP_SIZE; job++) {
		join_group(job, &group);
		atomic_set_release(mark_of(job), 0);
	}
	for (job = jobs; job < jobs + GROUP_SIZE; job++)
		submit_future(job, MAY_ANYTHING);
	if (raced)
		winner = kpool_group_wait_any(&group);
	else if (!roll(8))
		kpool_group_cancel(&group);
	check_verdict(jobs, kpool_group_wait(&group), raced, winner);

	for (job = jobs; job < jobs + GROUP_SIZE; job++)
		while (!try_shut(job))
			usleep_range(20, 50);
	poison(&group, sizeof(group));
	for (job = jobs; job < jobs + GROUP_SIZE; job++)
		renew(job);
}

static void run_any_group(void)
{
	int quarter = 0;

	while (test_and_set_bit_lock(quarter, &quarters_taken))
		quarter = (quarter + 1) % (STORM_JOBS / GROUP_SIZE);
	run_group(&storm->jobs[quarter * GROUP_SIZE]);
	clear_bit_unlock(quarter, &quarters_taken);
}

void every_member_of_a_group_ends_once(void)
{
	static const struct storm_kind groups = {
		.job_kind = FUTURE,
		.begin = shut_all,
		.offer = submit_any,
		.withdraw = cancel_any,
		.waits = { run_any_group, run_any_group },
	};

	run_storms(&groups);
}
