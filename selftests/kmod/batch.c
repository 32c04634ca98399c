// SPDX-License-Identifier: GPL-2.0
/* Batch submit, which must do what submits one by one do. */
#include "test.h"

#define BATCH_MAX	300

struct batch {
	struct kpool *pool;
	unsigned int count;
	struct kpool_task *tasks[BATCH_MAX];
	int results[BATCH_MAX];
};

static struct batch *new_batch(struct job *jobs, unsigned int count)
{
	struct batch *batch = case_alloc(sizeof(*batch));
	int i;

	batch->pool = jobs->pool;
	batch->count = count;
	for (i = 0; i < count; i++)
		batch->tasks[i] = &jobs[i].task;
	poison(batch->results, sizeof(batch->results));
	return batch;
}

static int submit_all(struct batch *batch, unsigned int flags)
{
	return submit_batch(batch->pool, batch->tasks, batch->results, batch->count, flags);
}

static int call_batch(struct call *call)
{
	return submit_all(call->arg, call->flags);
}

static void check_results(struct batch *batch, int from, int to, int want)
{
	for (; from < to; from++)
		require(batch->results[from] == want, HERE, "result %d is %d, not %d", from,
			batch->results[from], want);
}

static void long_batch_starts_in_order(void)
{
	struct job *jobs = new_jobs(new_pool("max_workers=1"), BATCH_MAX, PLAIN);
	struct batch *batch = new_batch(jobs, BATCH_MAX);
	int i;

	CHECK_EQ(submit_all(batch, 0), BATCH_MAX);
	check_results(batch, 0, BATCH_MAX, KPOOL_QUEUED);
	SETTLES(jobs->pool, "submitted=300 completed=300");
	for (i = 1; i < BATCH_MAX; i++)
		CHECK_EQ(jobs[i].order, jobs[i - 1].order + 1);
}

static void batch_wakes_every_worker_that_it_needs(void)
{
	struct kpool *pool = new_pool("core_workers=4");

	add_jobs(pool, 4, PLAIN);
	SETTLES(pool, "workers=4 completed=4");
	CHECK_EQ(submit_all(new_batch(new_jobs(pool, 6, HELD), 6), 0), 6);
	SETTLES(pool, "active=4 queued=2");
}

static void empty_batch_does_nothing(void)
{
	struct batch *batch = new_batch(new_job(new_pool(""), PLAIN), 0);

	CHECK_EQ(submit_all(batch, 0), 0);
	CHECK(is_poisoned(batch->results, sizeof(batch->results)));
	SETTLES(batch->pool, "workers=0 submitted=0");
}

static void hard_interrupt_fills_the_queue_exactly(void)
{
	struct batch *batch = new_batch(new_jobs(busy_pool("queue_capacity=130"), 200, PLAIN), 200);

	CHECK_EQ(in_hard_irq(call_batch, batch), 130);
	check_results(batch, 0, 130, KPOOL_QUEUED);
	check_results(batch, 130, 200, -EBUSY);
	CHECK(is_poisoned(&batch->results[200], sizeof(int)));
	SETTLES(batch->pool, "queued=130 peak_queued=130 rejected=70 saturated=70");
}

static void pending_and_repeated_tasks_run_once(void)
{
	static const int picks[] = { 0, 1, 2, 0, 3, 2 };
	static const int want[] = {
		KPOOL_QUEUED, KPOOL_PENDING, KPOOL_QUEUED, KPOOL_PENDING, -EBUSY, KPOOL_PENDING,
	};
	struct job *jobs = new_jobs(busy_pool("queue_capacity=3"), 6, PLAIN);
	struct batch *batch = new_batch(jobs, 6);
	int i;

	CHECK_EQ(submit(&jobs[1], 0), KPOOL_QUEUED);
	for (i = 0; i < 6; i++)
		batch->tasks[i] = &jobs[picks[i]].task;
	CHECK_EQ(submit_all(batch, 0), 5);
	for (i = 0; i < 6; i++)
		check_results(batch, i, i + 1, want[i]);
	release_all();
	SETTLES(batch->pool, "submitted=5 completed=4 rejected=1");
}

static void closed_pool_refuses_each(void)
{
	struct job *jobs = new_jobs(busy_pool(""), 70, DROPPABLE);
	struct batch *batch = new_batch(jobs, 70);

	CHECK_EQ(submit(&jobs[1], 0), KPOOL_QUEUED);
	CHECK_EQ(kpool_shutdown(batch->pool), 0);
	CHECK_EQ(submit_all(batch, KPOOL_NOFAIL), 0);
	check_results(batch, 0, 70, -ESHUTDOWN);
	SETTLES(batch->pool, "queued=1 rejected=70");
}

static void blocked_batch_goes_on_as_room_comes(void)
{
	struct kpool *pool = busy_pool("queue_capacity=2 reject_policy=block block_timeout_ms=0");
	struct batch *batch = new_batch(new_jobs(pool, 6, HELD), 6);
	struct call *call = start_call(call_batch, batch, KPOOL_MAY_SLEEP);

	SETTLES(pool, "queued=2 saturated=1");
	release_one();
	SETTLES(pool, "completed=1 queued=2 saturated=2");
	CHECK_EQ(kpool_shutdown(pool), 0);
	CHECK_EQ(result_of(call), 3);
	check_results(batch, 0, 3, KPOOL_QUEUED);
	check_results(batch, 3, 6, -ESHUTDOWN);
}

#define TWINS	9

static enum kpool_policy by_kind(struct kpool *pool, struct kpool_task *task, unsigned int flags)
{
	return container_of(task, struct job, task)->kind & DROPPABLE ? KPOOL_POLICY_DISCARD :
									KPOOL_POLICY_CALLER_RUNS;
}

/* Three workers and four places, so that two drops are not yet a queue behind. */
static struct job *twin_jobs(enum kpool_growth growth, enum kpool_policy policy)
{
	struct kpool_config config;
	struct job *jobs;

	kpool_config_init(&config);
	config.growth = growth;
	config.reject_policy = policy;
	config.reject = by_kind;
	parse_settings(&config, "core_workers=1 max_workers=3 queue_capacity=4");
	jobs = new_jobs(new_pool_with(&config, "block_timeout_ms=1"), TWINS, HELD | DROPPABLE);
	set_job_kind(&jobs[TWINS - 2], HELD);
	return jobs;
}

static struct kpool_stats settled_figures(struct kpool *pool, enum kpool_growth growth)
{
	struct kpool_stats stats;

	SETTLES(pool, "active=3");
	stats = figures(pool);
	/* It depends on how soon the workers came. */
	if (growth == KPOOL_GROWTH_AUTO)
		stats.peak_queued = 0;
	return stats;
}

#define SAME_FIGURE(name, ...) \
	require(got.name == want.name, what, #name " is %llu, not %llu", got.name, want.name);

static void compare_twins(enum kpool_growth growth, enum kpool_policy policy, unsigned int flags)
{
	struct job *singly = twin_jobs(growth, policy), *batched = twin_jobs(growth, policy);
	struct batch *batch = new_batch(batched, TWINS);
	struct kpool_stats got, want;
	char what[48];
	int i, result;

	submit_all(batch, flags);
	snprintf(what, sizeof(what), "growth %d, policy %d, flags %#x", growth, policy, flags);
	for (i = 0; i < TWINS; i++) {
		result = submit(&singly[i], flags);
		require(batch->results[i] == result, what, "result %d is %d, not %d", i,
			batch->results[i], result);
	}

	got = settled_figures(batched->pool, growth);
	want = settled_figures(singly->pool, growth);
	KPOOL_FIGURES(SAME_FIGURE)
	release_all();
}

static void batch_equals_single_submits_under_each_setting(void)
{
	int growth, policy;

	for (growth = 0; growth <= KPOOL_GROWTH_AUTO; growth++) {
		for (policy = 0; policy <= KPOOL_POLICY_CUSTOM; policy++)
			compare_twins(growth, policy, MAY_ANYTHING);
		compare_twins(growth, KPOOL_POLICY_ABORT, KPOOL_NOFAIL);
	}
	compare_twins(KPOOL_GROWTH_QUEUE_FIRST, KPOOL_POLICY_CALLER_RUNS, 0);
}

const struct test_case batch_cases[] = {
	CASE(long_batch_starts_in_order),
	CASE(batch_wakes_every_worker_that_it_needs),
	CASE(empty_batch_does_nothing),
	CASE(hard_interrupt_fills_the_queue_exactly),
	CASE(pending_and_repeated_tasks_run_once),
	CASE(closed_pool_refuses_each),
	CASE(blocked_batch_goes_on_as_room_comes),
	CASE(batch_equals_single_submits_under_each_setting),
	{}
};
