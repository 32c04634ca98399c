// SPDX-License-Identifier: GPL-2.0
/* Futures: each outcome, each way to wait for it, and cancels at each stage. */
#include "test.h"

/* @waiter wakes with @result. */
#define ENDS(job, waiter, outcome, result)						\
	do {										\
		CHECK_EQ(result_of(waiter), result);					\
		CHECK_EQ(kpool_future_outcome(&(job)->future), KPOOL_OUTCOME_##outcome);	\
	} while (0)

enum manner { PLAINLY, KILLABLY, PATIENTLY };

static int call_wait(struct call *call)
{
	struct kpool_future *future = call->arg;

	if (call->flags == PLAINLY)
		return kpool_future_wait(future);
	if (call->flags == KILLABLY ? kpool_future_wait_killable(future) :
				      kpool_future_wait_timeout(future, FAR_OFF))
		return kpool_future_result(future);
	return -EINTR;
}

static void end_future(void *job)
{
	cancel(job);
}

static struct call *waiter_in(struct job *job, enum manner manner)
{
	struct call *call = start_call(call_wait, &job->future, manner);

	/* Or a case that failed before its submit would never be rid of the waiter. */
	defer(end_future, job);
	CHECK(blocks(call));
	return call;
}

static struct call *waiter_of(struct job *job)
{
	return waiter_in(job, PLAINLY);
}

static void result_reaches_every_waiter(void)
{
	struct job *job = new_job(new_pool(""), FUTURE | HELD);
	struct call *calls[6];
	int i;

	job->value = 42;
	for (i = 0; i < 6; i++) {
		if (i == 3)
			CHECK_EQ(submit(job, 0), KPOOL_QUEUED);
		calls[i] = waiter_in(job, i % 3);
	}
	CHECK(!kpool_future_done(&job->future));
	CHECK_EQ(kpool_future_result(&job->future), -EINPROGRESS);
	release(job);
	for (i = 0; i < 6; i++)
		ENDS(job, calls[i], RAN, 42);
	CHECK(kpool_future_done(&job->future) && !job->told_to_stop);
	CHECK_EQ(kpool_future_wait(&job->future), 42);
}

/* The outcome tells a callback's own -ECANCELED from a cancel. */
static void failure_and_caller_run_are_runs(void)
{
	struct kpool *pool = busy_pool("queue_capacity=0 reject_policy=caller_runs");
	struct job *job = new_job(pool, FUTURE);
	struct call *waiter = waiter_of(job);

	job->value = -ECANCELED;
	CHECK_EQ(submit(job, KPOOL_MAY_RUN), KPOOL_RAN);
	CHECK(kpool_future_done(&job->future));
	ENDS(job, waiter, RAN, -ECANCELED);
}

static void check_refused(struct kpool *pool, int error)
{
	struct job *job = new_job(pool, FUTURE);
	struct call *waiter = waiter_of(job);

	CHECK_EQ(submit(job, KPOOL_MAY_SLEEP), error);
	ENDS(job, waiter, REFUSED, error);
	CHECK(!cancel(job));
	CHECK_EQ(submit(job, 0), -EALREADY);
}

static void refusal_wakes_the_waiter(void)
{
	struct kpool *pool = busy_pool("queue_capacity=0");

	check_refused(pool, -EBUSY);
	SET(pool, "reject_policy=discard");
	check_refused(pool, -EBUSY);
	SET(pool, "reject_policy=block block_timeout_ms=1");
	check_refused(pool, -ETIMEDOUT);
	CHECK_EQ(kpool_shutdown(pool), 0);
	check_refused(pool, -ESHUTDOWN);
}

static void discard_wakes_the_waiter(void)
{
	struct kpool *pool = busy_pool("queue_capacity=1 reject_policy=discard");
	struct job *old = add_job(pool, FUTURE | DROPPABLE);
	struct job *new = new_job(pool, FUTURE | DROPPABLE);
	struct call *old_waiter = waiter_of(old), *new_waiter = waiter_of(new);

	CHECK_EQ(submit(new, 0), KPOOL_DISCARDED);
	ENDS(new, new_waiter, DROPPED, -EBUSY);
	SET(pool, "reject_policy=discard_oldest");
	add_job(pool, DROPPABLE);
	ENDS(old, old_waiter, DROPPED, -EBUSY);
	SETTLES(pool, "dropped=2");
}

static void queue_timeout_wakes_the_waiter(void)
{
	struct job *job = add_job(busy_pool("queue_timeout_ms=1"), FUTURE | DROPPABLE);
	struct call *waiter = waiter_of(job);

	msleep(20);
	release_all();
	ENDS(job, waiter, DROPPED, -ETIMEDOUT);
}

static void stop_wakes_the_waiter(void)
{
	struct kpool *pool = busy_pool("");
	struct job *job = add_job(pool, FUTURE | DROPPABLE), *precious = add_job(pool, FUTURE);
	struct call *waiter = waiter_of(job), *precious_waiter = waiter_of(precious);

	CHECK_EQ(kpool_shutdown_now(pool), 0);
	ENDS(job, waiter, DROPPED, -ESHUTDOWN);
	release_all();
	ENDS(precious, precious_waiter, RAN, 0);
	CHECK(precious->told_to_stop);
}

static void cancel_wakes_the_waiter(void)
{
	struct kpool *pool = busy_pool("");
	struct job *queued = add_job(pool, FUTURE), *fresh = new_job(pool, FUTURE);
	struct call *queued_waiter = waiter_of(queued), *fresh_waiter = waiter_of(fresh);

	CHECK_EQ(submit(queued, 0), -EALREADY);
	CHECK(cancel(queued) && !cancel(queued));
	ENDS(queued, queued_waiter, CANCELLED, -ECANCELED);
	CHECK(cancel(fresh) && !cancel(fresh));
	CHECK_EQ(submit(fresh, 0), -ECANCELED);
	ENDS(fresh, fresh_waiter, CANCELLED, -ECANCELED);
	SETTLES(pool, "submitted=2 cancelled=1 queued=0");
}

static void cancel_beats_a_blocked_submit(void)
{
	struct job *job = new_job(busy_pool("queue_capacity=0 reject_policy=block"), FUTURE);
	struct call *submitter = blocked_submit(job, 0), *waiter = waiter_of(job);

	CHECK(cancel(job));
	CHECK(blocks(submitter) && blocks(waiter));
	/* There is room now, but still no free worker. */
	SET(job->pool, "queue_capacity=1");
	result_of(submitter);
	ENDS(job, waiter, CANCELLED, -ECANCELED);
}

static void cancel_beats_a_drop_that_has_not_begun(void)
{
	struct kpool *pool = busy_pool("queue_capacity=0 reject_policy=discard");
	struct job *slow = new_job(pool, DROPPABLE | HELD_DROP);
	struct job *job = new_job(pool, FUTURE | DROPPABLE);
	struct call *waiter = waiter_of(job);

	CHECK_EQ(submit(slow, 0), KPOOL_DISCARDED);
	AWAIT(in_callback(slow));
	CHECK_EQ(submit(job, 0), KPOOL_DISCARDED);
	CHECK(cancel(job));
	release(slow);
	ENDS(job, waiter, CANCELLED, -ECANCELED);
}

static void late_cancel_only_asks_it_to_stop(void)
{
	struct job *job = add_job(new_pool(""), FUTURE | HELD);
	struct call *waiter = waiter_of(job);

	AWAIT(in_callback(job));
	CHECK(!cancel(job));
	CHECK(blocks(waiter));
	release(job);
	ENDS(job, waiter, RAN, 0);
	CHECK(job->told_to_stop);

	destroy_pool(job->pool);
	CHECK(!cancel(job));
}

static void wait_can_time_out(void)
{
	struct job *job = add_job(new_pool(""), FUTURE | HELD);
	unsigned long since = jiffies;

	CHECK(!kpool_future_wait_timeout(&job->future, 0));
	CHECK(!kpool_future_wait_timeout(&job->future, 5));
	CHECK(jiffies - since >= 5);
	release(job);
	CHECK(kpool_future_wait_timeout(&job->future, ULONG_MAX));
	CHECK(kpool_future_wait_timeout(&job->future, 0));
}

static void only_a_fatal_signal_ends_only_a_killable_wait(void)
{
	struct job *job = add_job(new_pool(""), FUTURE | HELD);
	struct call *killable = waiter_in(job, KILLABLY), *plain = waiter_of(job);
	struct call *patient = waiter_in(job, PATIENTLY);

	interrupt(killable);
	kill_call(plain);
	kill_call(patient);
	CHECK(blocks(killable) && blocks(plain) && blocks(patient));
	kill_call(killable);
	ENDS(job, killable, PENDING, -EINTR);
	release(job);
	ENDS(job, plain, RAN, 0);
	ENDS(job, patient, RAN, 0);
}

static int call_poll(struct call *call)
{
	return kpool_future_result(call->arg);
}

static void hard_interrupt_submits_polls_and_cancels(void)
{
	struct job *jobs = new_jobs(busy_pool("queue_capacity=2"), 3, FUTURE);
	struct call *waiters[] = { waiter_of(&jobs[0]), waiter_of(&jobs[1]), waiter_of(&jobs[2]) };

	CHECK_EQ(in_hard_irq(call_submit, &jobs[0]), KPOOL_QUEUED);
	CHECK_EQ(in_hard_irq(call_submit, &jobs[1]), KPOOL_QUEUED);
	CHECK_EQ(in_hard_irq(call_submit, &jobs[2]), -EBUSY);
	CHECK_EQ(in_hard_irq(call_poll, &jobs[0].future), -EINPROGRESS);
	CHECK(in_hard_irq(call_cancel, &jobs[1]));
	ENDS(&jobs[1], waiters[1], CANCELLED, -ECANCELED);
	ENDS(&jobs[2], waiters[2], REFUSED, -EBUSY);
	release_all();
	ENDS(&jobs[0], waiters[0], RAN, 0);
}

static int fail_briefly(struct kpool_future *future)
{
	spin_up_to_us(5);
	return -EIO;
}

DEFINE_KPOOL_FUTURE_TYPE(brief_type, "brief", fail_briefly, false);

static void future_can_be_freed_once_its_outcome_is_seen(void)
{
	struct kpool_future *futures = case_alloc(300 * sizeof(*futures)), *future;
	struct kpool *pool = new_pool("core_workers=2");

	for (future = futures; future < futures + 300; future++) {
		kpool_future_init(future, &brief_type);
		CHECK_EQ(kpool_future_submit(pool, future, 0), KPOOL_QUEUED);
		while ((future - futures) % 2 && !kpool_future_done(future) && !case_is_over())
			cond_resched();
		CHECK_EQ(kpool_future_wait(future), -EIO);
		poison(future, sizeof(*future));
	}
	SETTLES(pool, "completed=300");
	CHECK(is_poisoned(futures, 300 * sizeof(*futures)));
}

const struct test_case future_cases[] = {
	CASE(result_reaches_every_waiter),
	CASE(failure_and_caller_run_are_runs),
	CASE(refusal_wakes_the_waiter),
	CASE(discard_wakes_the_waiter),
	CASE(queue_timeout_wakes_the_waiter),
	CASE(stop_wakes_the_waiter),
	CASE(cancel_wakes_the_waiter),
	CASE(cancel_beats_a_blocked_submit),
	CASE(cancel_beats_a_drop_that_has_not_begun),
	CASE(late_cancel_only_asks_it_to_stop),
	CASE(wait_can_time_out),
	CASE(only_a_fatal_signal_ends_only_a_killable_wait),
	CASE(hard_interrupt_submits_polls_and_cancels),
	CASE(future_can_be_freed_once_its_outcome_is_seen),
	{}
};
