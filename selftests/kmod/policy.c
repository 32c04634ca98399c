// SPDX-License-Identifier: GPL-2.0
/* What a full pool does under each policy. block.c has the waiting. */
#include "test.h"

/* Has one worker, and one task in its one place in the queue: @head. */
static struct kpool *full_pool(const char *settings, unsigned int kind, struct job **head)
{
	struct kpool *pool = busy_pool(settings);

	SET(pool, "queue_capacity=1");
	*head = add_job(pool, kind);
	return pool;
}

/* The caller allows everything but what the policy needs, and then nothing. */
static void check_aborts(const char *settings, unsigned int kind, unsigned int flags)
{
	struct job *head, *job = new_job(full_pool(settings, DROPPABLE, &head), kind);

	CHECK_EQ(submit(job, flags), -EBUSY);
	CHECK_EQ(submit(new_job(job->pool, PLAIN), 0), -EBUSY);
	SETTLES(job->pool, "queued=1 rejected=2 saturated=2 dropped=0 caller_ran=0");
	CHECK(is_pending(head) && !is_pending(job));

	/* The caller still owns it. */
	release_all();
	kpool_flush(job->pool);
	CHECK_EQ(submit(job, 0), KPOOL_QUEUED);
	AWAIT(has_run(job));
}

static void abort_refuses_whatever_is_allowed(void)
{
	check_aborts("reject_policy=abort", DROPPABLE, MAY_ANYTHING);
}

static void caller_runs_needs_may_run(void)
{
	check_aborts("reject_policy=caller_runs", DROPPABLE, KPOOL_MAY_SLEEP);
}

static void block_needs_may_sleep(void)
{
	check_aborts("reject_policy=block", DROPPABLE, KPOOL_MAY_RUN);
}

static void discards_need_a_drop_fn(void)
{
	check_aborts("reject_policy=discard", PLAIN, MAY_ANYTHING);
	check_aborts("reject_policy=discard_oldest", PLAIN, MAY_ANYTHING);
}

static void caller_runs_runs_it_here(void)
{
	struct job *head, *job;

	job = new_job(full_pool("reject_policy=caller_runs", PLAIN, &head), PLAIN);
	CHECK_EQ(submit(job, KPOOL_MAY_RUN), KPOOL_RAN);
	CHECK(has_run(job) && !is_pending(job));
	CHECK_EQ(job->pid, current->pid);
	SETTLES(job->pool, "caller_ran=1 saturated=1 completed=0 rejected=0 queued=1");
}

static void caller_runs_stops_nesting_at_four(void)
{
	struct kpool *pool = busy_pool("queue_capacity=0 reject_policy=caller_runs");
	struct job *jobs = new_jobs(pool, 5, PLAIN);
	int i;

	for (i = 0; i < 4; i++)
		chain(&jobs[i], &jobs[i + 1], KPOOL_MAY_RUN);
	CHECK_EQ(submit(jobs, KPOOL_MAY_RUN), KPOOL_RAN);
	CHECK_EQ(jobs[2].result, KPOOL_RAN);
	CHECK_EQ(jobs[3].result, -EBUSY);
	SETTLES(pool, "caller_ran=4 rejected=1");
}

static void check_newcomer_dropped(struct kpool *pool)
{
	struct job *job = new_job(pool, DROPPABLE);

	CHECK_EQ(submit(job, 0), KPOOL_DISCARDED);
	AWAIT(was_dropped(job, -EBUSY));
	SETTLES(pool, "dropped=1 saturated=1 rejected=0");
}

static void discard_drops_the_newcomer(void)
{
	struct job *head;

	check_newcomer_dropped(full_pool("reject_policy=discard", DROPPABLE, &head));
	CHECK(is_pending(head));
}

static void discard_oldest_drops_the_head(void)
{
	struct kpool *pool = busy_pool("queue_capacity=2 reject_policy=discard_oldest");
	struct job *jobs = add_jobs(pool, 4, DROPPABLE);

	AWAIT(was_dropped(&jobs[0], -EBUSY) && was_dropped(&jobs[1], -EBUSY));
	SETTLES(pool, "queued=2 dropped=2 saturated=2");
	release_all();
	AWAIT(has_run(&jobs[2]) && has_run(&jobs[3]));
	CHECK(jobs[2].order < jobs[3].order);
}

static void discard_oldest_is_one_for_one_above_the_bound(void)
{
	struct kpool *pool = busy_pool("reject_policy=discard_oldest");
	struct job *jobs = add_jobs(pool, 6, DROPPABLE);

	SET(pool, "queue_capacity=2");
	add_job(pool, DROPPABLE);
	AWAIT(was_dropped(jobs, -EBUSY));
	SETTLES(pool, "queued=6 dropped=1");
}

static void discard_oldest_with_no_queue_drops_the_newcomer_once(void)
{
	check_newcomer_dropped(busy_pool("queue_capacity=0 reject_policy=discard_oldest"));
}

static void discard_oldest_looks_no_further_than_the_head(void)
{
	struct kpool *pool = busy_pool("queue_capacity=2 reject_policy=discard_oldest");
	struct job *head = add_job(pool, PLAIN), *second = add_job(pool, DROPPABLE);

	check_newcomer_dropped(pool);
	CHECK(is_pending(head) && is_pending(second));
}

/* The first task is still waiting for its worker to be created, but is not queued. */
static void discard_oldest_spares_a_task_that_has_a_worker(void)
{
	struct kpool *pool = new_pool("max_workers=1 queue_capacity=1");
	struct job *jobs;

	SET(pool, "reject_policy=discard_oldest");
	jobs = add_jobs(pool, 3, HELD | DROPPABLE);
	AWAIT(was_dropped(&jobs[1], -EBUSY));
	SETTLES(pool, "active=1 queued=1 dropped=1");
}

struct handler {
	enum kpool_policy answer;
	int calls;
	struct kpool_task *task;
	unsigned int flags;
	pid_t pid;
};

static enum kpool_policy handle(struct kpool *pool, struct kpool_task *task, unsigned int flags)
{
	struct handler *handler = kpool_data(pool);

	handler->calls++;
	handler->task = task;
	handler->flags = flags;
	handler->pid = current->pid;
	return handler->answer;
}

static struct kpool *full_custom_pool(void)
{
	struct kpool_config config;

	kpool_config_init(&config);
	config.reject = handle;
	config.data = case_alloc(sizeof(struct handler));
	return busy_pool_with(&config, "queue_capacity=0 reject_policy=custom");
}

static void custom_handler_hears_only_of_overflow(void)
{
	struct kpool *pool = full_custom_pool();
	struct handler *handler = kpool_data(pool);
	struct job *job = new_job(pool, PLAIN);

	CHECK_EQ(handler->calls, 0);
	CHECK_EQ(submit(job, KPOOL_MAY_RUN), -EBUSY);
	CHECK(handler->task == &job->task);
	CHECK_EQ(handler->flags, KPOOL_MAY_RUN);
	CHECK_EQ(handler->pid, current->pid);

	CHECK_EQ(submit(new_job(pool, PLAIN), KPOOL_NOFAIL), KPOOL_QUEUED);
	SET(pool, "reject_policy=abort");
	CHECK_EQ(submit(job, 0), -EBUSY);
	CHECK_EQ(handler->calls, 1);
	SETTLES(pool, "saturated=3 rejected=2");
}

static void custom_answer_applies_where_allowed(void)
{
	static const int results[] = {
		[KPOOL_POLICY_ABORT] = -EBUSY,
		[KPOOL_POLICY_CALLER_RUNS] = KPOOL_RAN,
		[KPOOL_POLICY_DISCARD] = KPOOL_DISCARDED,
		[KPOOL_POLICY_DISCARD_OLDEST] = KPOOL_DISCARDED,
		[KPOOL_POLICY_BLOCK] = -ETIMEDOUT,
		[KPOOL_POLICY_CUSTOM] = -EBUSY,
	};
	struct kpool *pool = full_custom_pool();
	struct handler *handler = kpool_data(pool);
	int i;

	SET(pool, "block_timeout_ms=1");
	for (i = 0; i < ARRAY_SIZE(results); i++) {
		handler->answer = i;
		CHECK_EQ(submit(new_job(pool, PLAIN), 0), -EBUSY);
		CHECK_EQ(submit(new_job(pool, DROPPABLE), MAY_ANYTHING), results[i]);
		SETTLES(pool, "queued=0");
	}
	SETTLES(pool, "saturated=12 rejected=9 caller_ran=1 dropped=2");
}

static void nofail_queues_past_the_bound_under_every_policy(void)
{
	struct kpool *pool = full_custom_pool();
	struct kpool_config change;

	kpool_config_init(&change);
	for (change.reject_policy = 0; change.reject_policy <= KPOOL_POLICY_CUSTOM;
	     change.reject_policy++) {
		CHECK_EQ(kpool_configure(pool, &change), 0);
		CHECK_EQ(submit(new_job(pool, DROPPABLE), KPOOL_NOFAIL | KPOOL_MAY_RUN),
			 KPOOL_QUEUED);
	}
	SETTLES(pool, "workers=1 queued=6 saturated=6 dropped=0");
	release_all();
	SETTLES(pool, "completed=7");
}

static void nofail_covers_only_the_submit(void)
{
	struct kpool *pool = busy_pool("queue_capacity=0 reject_policy=discard_oldest");
	struct job *job = new_job(pool, DROPPABLE);

	CHECK_EQ(submit(job, KPOOL_NOFAIL), KPOOL_QUEUED);
	add_job(pool, DROPPABLE);
	AWAIT(was_dropped(job, -EBUSY));
}

static void closed_pool_refuses_under_every_policy(void)
{
	struct kpool *pool = full_custom_pool();
	struct job *job = new_job(pool, DROPPABLE);
	struct kpool_config change;
	unsigned int flags;

	CHECK_EQ(kpool_shutdown(pool), 0);
	kpool_config_init(&change);
	for (change.reject_policy = 0; change.reject_policy <= KPOOL_POLICY_CUSTOM;
	     change.reject_policy++) {
		CHECK_EQ(kpool_configure(pool, &change), 0);
		for (flags = 0; flags <= (MAY_ANYTHING | KPOOL_NOFAIL); flags++)
			CHECK_EQ(submit(job, flags), -ESHUTDOWN);
	}
	SETTLES(pool, "rejected=48 saturated=0 dropped=0 caller_ran=0");
}

const struct test_case policy_cases[] = {
	CASE(abort_refuses_whatever_is_allowed),
	CASE(caller_runs_needs_may_run),
	CASE(block_needs_may_sleep),
	CASE(discards_need_a_drop_fn),
	CASE(caller_runs_runs_it_here),
	CASE(caller_runs_stops_nesting_at_four),
	CASE(discard_drops_the_newcomer),
	CASE(discard_oldest_drops_the_head),
	CASE(discard_oldest_is_one_for_one_above_the_bound),
	CASE(discard_oldest_with_no_queue_drops_the_newcomer_once),
	CASE(discard_oldest_looks_no_further_than_the_head),
	CASE(discard_oldest_spares_a_task_that_has_a_worker),
	CASE(custom_handler_hears_only_of_overflow),
	CASE(custom_answer_applies_where_allowed),
	CASE(nofail_queues_past_the_bound_under_every_policy),
	CASE(nofail_covers_only_the_submit),
	CASE(closed_pool_refuses_under_every_policy),
	{}
};
