// SPDX-License-Identifier: GPL-2.0
/* Tasks that fail. Only netlink has that figure, so the shell reads it from a shared pool. */
#include "test.h"

static void fail_twice(struct job *job)
{
	kpool_task_fail(&job->task);
	kpool_task_fail(&job->task);
}

static void run_once(struct job *job, unsigned int flags, int result)
{
	CHECK_EQ(submit(job, flags), result);
	kpool_flush(job->pool);
}

/* Of 4 runs 3 fail, one of them in its caller. */
static void fail_tasks(struct kpool *pool)
{
	struct job *job = new_job(pool, DROPPABLE);

	run_once(job, 0, KPOOL_QUEUED);
	job->body = fail_twice;
	run_once(job, 0, KPOOL_QUEUED);
	run_once(job, 0, KPOOL_QUEUED);

	add_job(pool, HELD);
	CHECK_EQ(submit(job, KPOOL_MAY_RUN), KPOOL_RAN);
	release_all();
	kpool_flush(pool);
}

/* Of 4 runs 2 fail. One that is refused or cancelled has not failed. */
static void fail_futures(struct kpool *pool)
{
	static const int values[] = { 0, 1, -EIO, -EPERM };
	struct job *jobs = new_jobs(pool, 6, FUTURE);
	int i;

	for (i = 0; i < 4; i++) {
		jobs[i].value = values[i];
		run_once(&jobs[i], 0, KPOOL_QUEUED);
	}
	add_job(pool, HELD);
	CHECK_EQ(submit(&jobs[4], 0), -EBUSY);
	CHECK_EQ(submit(&jobs[5], KPOOL_NOFAIL), KPOOL_QUEUED);
	CHECK(cancel(&jobs[5]));
	release_all();
	kpool_flush(pool);
}

/* The input names a pool with one worker, no queue and caller_runs. */
static void each_kind_fails(void)
{
	struct kpool *pool = hold_pool(case_input());
	struct job *timed = new_job(pool, DELAYED);

	fail_tasks(pool);
	fail_futures(pool);
	timed->body = fail_twice;
	run_once(timed, 0, KPOOL_QUEUED);
}

const struct test_case failure_cases[] = {
	CASE(each_kind_fails),
	{}
};
