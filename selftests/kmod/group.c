// SPDX-License-Identifier: GPL-2.0
/* Groups of futures: waiting for all of them, or for the first success. */
#include "test.h"

static struct kpool_group *new_group(void)
{
	struct kpool_group *group = case_alloc(sizeof(*group));

	kpool_group_init(group);
	return group;
}

static struct job *add_members(struct kpool_group *group, struct kpool *pool, int count,
			       unsigned int kind)
{
	struct job *jobs = new_jobs(pool, count, FUTURE | kind);
	int i;

	for (i = 0; i < count; i++) {
		join_group(&jobs[i], group);
		submit(&jobs[i], 0);
	}
	return jobs;
}

static void finish(struct job *job, int value)
{
	job->value = value;
	release(job);
	AWAIT(kpool_future_done(&job->future));
}

static int wait_all(struct call *call)
{
	return kpool_group_wait(call->arg);
}

static int wait_killably(struct call *call)
{
	return kpool_group_wait_killable(call->arg);
}

/* The winner's result, or -ENOENT. */
static int wait_any(struct call *call)
{
	struct kpool_future *winner = kpool_group_wait_any(call->arg);

	return winner ? kpool_future_result(winner) : -ENOENT;
}

static struct call *waiter(int (*fn)(struct call *call), struct kpool_group *group)
{
	struct call *call = start_call(fn, group, 0);

	CHECK(blocks(call));
	return call;
}

static void empty_group_is_finished(void)
{
	struct kpool_group *group = new_group();

	CHECK(kpool_group_wait_timeout(group, 0) && kpool_group_wait_killable(group));
	CHECK_EQ(kpool_group_wait(group), 0);
	CHECK(!kpool_group_wait_any(group));
}

static void wait_lasts_until_the_last_member_of_any_pool(void)
{
	struct kpool_group *group = new_group();
	struct job *here = add_members(group, new_pool("core_workers=2"), 2, HELD);
	struct job *there = add_members(group, new_pool(""), 1, HELD);
	struct call *plain = waiter(wait_all, group), *killable = waiter(wait_killably, group);

	here[1].value = 7;
	release(&here[1]);
	CHECK_EQ(kpool_future_wait(&here[1].future), 7);
	finish(&here[0], 0);
	CHECK(blocks(plain) && blocks(killable));
	finish(there, 1);
	CHECK_EQ(result_of(plain), 0);
	CHECK_EQ(result_of(killable), true);
}

static void wait_gives_the_first_error_and_still_waits_for_all(void)
{
	struct kpool_group *group = new_group();
	struct job *jobs = add_members(group, new_pool("core_workers=3"), 3, HELD);
	struct call *call = waiter(wait_all, group);

	finish(&jobs[1], -EIO);
	finish(&jobs[0], -EPERM);
	CHECK(blocks(call));
	finish(&jobs[2], 0);
	CHECK_EQ(result_of(call), -EIO);
}

static void members_that_never_run_end_the_wait_too(void)
{
	struct kpool_group *group = new_group();
	struct job *jobs = add_members(group, busy_pool("queue_capacity=2"), 3, DROPPABLE);
	struct call *all = waiter(wait_all, group), *any = waiter(wait_any, group);

	CHECK(in_hard_irq(call_cancel, &jobs[0]));
	CHECK(blocks(all) && blocks(any));
	CHECK_EQ(kpool_shutdown_now(jobs->pool), 0);
	CHECK_EQ(result_of(all), -EBUSY);
	CHECK_EQ(result_of(any), -ENOENT);
	CHECK_EQ(kpool_future_result(&jobs[1].future), -ESHUTDOWN);
}

static void wait_can_time_out_or_be_killed(void)
{
	struct kpool_group *group = new_group();
	struct job *job = add_members(group, new_pool(""), 1, HELD);
	struct call *plain = waiter(wait_all, group), *killable = waiter(wait_killably, group);
	unsigned long since = jiffies;

	CHECK(!kpool_group_wait_timeout(group, 0) && !kpool_group_wait_timeout(group, 5));
	CHECK(jiffies - since >= 5);
	interrupt(killable);
	kill_call(plain);
	CHECK(blocks(killable) && blocks(plain));
	kill_call(killable);
	CHECK_EQ(result_of(killable), false);
	release(job);
	CHECK(kpool_group_wait_timeout(group, PATIENCE));
	CHECK_EQ(result_of(plain), 0);
}

static void cancel_reaches_members_at_each_stage(void)
{
	struct kpool_group *group = new_group();
	struct job *jobs = add_members(group, new_pool("max_workers=1"), 3, HELD);
	struct job *unsubmitted = new_job(jobs->pool, FUTURE);
	struct call *call;

	join_group(unsubmitted, group);
	finish(&jobs[0], 5);
	AWAIT(in_callback(&jobs[1]));
	kpool_group_cancel(group);
	CHECK_EQ(kpool_future_result(&jobs[2].future), -ECANCELED);
	CHECK_EQ(submit(unsubmitted, 0), -ECANCELED);

	call = waiter(wait_all, group);
	release(&jobs[1]);
	CHECK_EQ(result_of(call), -ECANCELED);
	CHECK(has_run(&jobs[1]) && jobs[1].told_to_stop);
	CHECK_EQ(kpool_future_result(&jobs[0].future), 5);
}

static void first_success_wins_and_cancels_the_rest(void)
{
	struct kpool_group *group = new_group();
	struct job *jobs = add_members(group, new_pool("core_workers=3"), 3, HELD);
	struct job *queued = add_members(group, busy_pool(""), 1, PLAIN);
	struct call *call = waiter(wait_any, group);

	finish(&jobs[0], -EIO);
	CHECK(blocks(call) && in_callback(&jobs[1]));
	finish(&jobs[2], 0);
	CHECK_EQ(result_of(call), 0);
	CHECK_EQ(kpool_future_outcome(&queued->future), KPOOL_OUTCOME_CANCELLED);

	CHECK(!kpool_group_wait_timeout(group, 0));
	finish(&jobs[1], 1);
	CHECK(jobs[1].told_to_stop);
	CHECK(kpool_group_wait_any(group) == &jobs[2].future);
	CHECK_EQ(kpool_group_wait(group), -EIO);
}

static struct kpool_group *family;

static void add_peer(struct job *job)
{
	join_group(job->peer, family);
	submit(job->peer, 0);
}

static void wait_covers_members_that_members_add(void)
{
	struct job *jobs = new_jobs(new_pool("core_workers=2"), 20, FUTURE | HELD);
	struct call *call;
	int i;

	for (i = 0; i < 19; i++) {
		jobs[i].peer = &jobs[i + 1];
		jobs[i].body = add_peer;
	}
	family = new_group();
	join_group(jobs, family);
	CHECK_EQ(submit(jobs, 0), KPOOL_QUEUED);
	call = waiter(wait_all, family);
	for (i = 0; i < 19; i++)
		release(&jobs[i]);
	AWAIT(in_callback(&jobs[19]));
	CHECK(blocks(call));
	finish(&jobs[19], -EIO);
	CHECK_EQ(result_of(call), -EIO);
}

static void member_added_after_a_cancel_is_cancelled(void)
{
	struct job *job;

	family = new_group();
	job = add_members(family, new_pool(""), 1, HELD);
	job->peer = new_job(job->pool, FUTURE);
	job->body = add_peer;
	AWAIT(in_callback(job));
	kpool_group_cancel(family);
	release(job);
	CHECK_EQ(kpool_group_wait(family), -ECANCELED);
	CHECK_EQ(kpool_future_outcome(&job->peer->future), KPOOL_OUTCOME_CANCELLED);
}

static void member_outlives_its_group(void)
{
	struct kpool_group *group = new_group();
	struct job *job = add_members(group, new_pool(""), 1, HELD);

	finish(job, 3);
	CHECK_EQ(kpool_group_wait(group), 0);
	poison(group, sizeof(*group));
	CHECK_EQ(kpool_future_result(&job->future), 3);
	CHECK_EQ(kpool_future_wait(&job->future), 3);
	CHECK(kpool_future_wait_timeout(&job->future, 0) && !cancel(job));
	CHECK(is_poisoned(group, sizeof(*group)));
}

struct fan {
	struct kpool_group group;
	struct kpool_future futures[8];
};

static int succeed_briefly(struct kpool_future *future)
{
	spin_up_to_us(5);
	return 0;
}

DEFINE_KPOOL_FUTURE_TYPE(brief_type, "brief", succeed_briefly, false);

static void init_fan(struct fan *fan)
{
	int i;

	kpool_group_init(&fan->group);
	for (i = 0; i < ARRAY_SIZE(fan->futures); i++) {
		kpool_future_init(&fan->futures[i], &brief_type);
		kpool_group_add(&fan->group, &fan->futures[i]);
	}
}

static void group_can_be_freed_right_after_the_wait(void)
{
	struct fan *fans = case_alloc(100 * sizeof(*fans)), *fan;
	struct kpool *pool = new_pool("core_workers=3");
	int i;

	for (fan = fans; fan < fans + 100; fan++) {
		init_fan(fan);
		for (i = 0; i < ARRAY_SIZE(fan->futures); i++)
			kpool_future_submit(pool, &fan->futures[i], 0);
		if ((fan - fans) % 2)
			CHECK(kpool_group_wait_any(&fan->group));
		kpool_group_wait(&fan->group);
		poison(fan, sizeof(*fan));
	}
	SETTLES(pool, "submitted=800 active=0 queued=0");
	CHECK(is_poisoned(fans, 100 * sizeof(*fans)));
}

static int cancel_all(struct call *call)
{
	kpool_group_cancel(call->arg);
	return 0;
}

static void group_can_be_freed_as_its_cancel_ends(void)
{
	struct fan *fan = case_alloc(sizeof(*fan));
	struct call *call;
	int i;

	for (i = 0; i < 40; i++) {
		init_fan(fan);
		call = start_call(cancel_all, &fan->group, 0);
		while (!kpool_group_wait_timeout(&fan->group, i % 2) && !case_is_over())
			cond_resched();
		poison(fan, sizeof(*fan));
		result_of(call);
		CHECK(is_poisoned(fan, sizeof(*fan)));
	}
}

const struct test_case group_cases[] = {
	CASE(empty_group_is_finished),
	CASE(wait_lasts_until_the_last_member_of_any_pool),
	CASE(wait_gives_the_first_error_and_still_waits_for_all),
	CASE(members_that_never_run_end_the_wait_too),
	CASE(wait_can_time_out_or_be_killed),
	CASE(cancel_reaches_members_at_each_stage),
	CASE(first_success_wins_and_cancels_the_rest),
	CASE(wait_covers_members_that_members_add),
	CASE(member_added_after_a_cancel_is_cancelled),
	CASE(member_outlives_its_group),
	CASE(group_can_be_freed_right_after_the_wait),
	CASE(group_can_be_freed_as_its_cancel_ends),
	{}
};
