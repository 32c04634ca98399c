// SPDX-License-Identifier: GPL-2.0
/*
 * Cases whose pools and tasks stay until the module is unloaded, so that a shell
 * test can look at them, or act on them, as an operator would.
 */
#include <linux/sort.h>

#include "test.h"

/* The input names the pool. */
static void hold_shared_pool(void)
{
	struct job *job = add_job(hold_pool(case_input()), PLAIN);

	kpool_flush(job->pool);
	CHECK(has_run(job));
}

/* The input names the pool. */
static void find_pool_closed(void)
{
	struct kpool *pool = kpool_get(case_input());

	kpool_put(pool);
	CHECK_EQ(PTR_ERR_OR_ZERO(pool), -ESHUTDOWN);
}

static void busy_private_pool(void)
{
	add_jobs(busy_pool(""), 3, HELD);
}

/*
 * plain:     2 run by workers and 1 by its caller, 2 rejected.
 * droppable: 1 run, 1 rejected, 3 dropped, 1 cancelled.
 */
static void mixed_outcomes(void)
{
	struct kpool *pool = busy_pool("queue_capacity=3");
	struct job *queued = add_jobs(pool, 2, DROPPABLE), *plain = new_job(pool, PLAIN);
	int i;

	add_job(pool, PLAIN);
	CHECK_EQ(submit(queued, 0), KPOOL_PENDING);
	CHECK_EQ(submit(plain, 0), -EBUSY);
	CHECK_EQ(submit(new_job(pool, DROPPABLE), 0), -EBUSY);
	SET(pool, "reject_policy=caller_runs");
	CHECK_EQ(submit(plain, KPOOL_MAY_RUN), KPOOL_RAN);
	SET(pool, "reject_policy=discard");
	for (i = 0; i < 3; i++)
		CHECK_EQ(submit(new_job(pool, DROPPABLE), 0), KPOOL_DISCARDED);
	CHECK(cancel(queued));
	CHECK_EQ(kpool_shutdown(pool), 0);
	CHECK_EQ(submit(plain, 0), -ESHUTDOWN);
	release_all();
	SETTLES(pool, "completed=3 caller_ran=1 rejected=3 dropped=3 cancelled=1");
}

static void quiet(void)
{
	AWAIT(all_quiet());
}

static void hundred_idle_pools(void)
{
	int i;

	for (i = 0; i < 100; i++)
		new_pool("");
	quiet();
}

static void million_refusals(void)
{
	struct job *job = new_job(busy_pool("queue_capacity=0"), PLAIN);
	int i;

	for (i = 0; i < 1000000; i++) {
		CHECK_EQ(submit(job, 0), -EBUSY);
		if (i % 1024 == 0)
			cond_resched();
	}
	SETTLES(job->pool, "rejected=1000000 saturated=1000000");
}

#define TIMED	1001

/*
 * kpool reads the clock just outside a callback, where a task cannot, and the CPU
 * may be taken away in between. So the truth is a pair of bounds: with one worker
 * and a backlog, kpool's readings lie between those of neighbouring tasks.
 */
struct timed {
	struct kpool_task task;
	unsigned int sleep_us;
	u64 before_submit, after_submit, start, end;
};

static void timed_run(struct kpool_task *task)
{
	struct timed *timed = container_of(task, struct timed, task);

	timed->start = ktime_get_ns();
	usleep_range(timed->sleep_us, timed->sleep_us + 1);
	timed->end = ktime_get_ns();
}

DEFINE_KPOOL_TASK_TYPE(timed_type, "timed", timed_run, NULL);

static int compare_ns(const void *a, const void *b)
{
	return (*(const u64 *)a > *(const u64 *)b) - (*(const u64 *)a < *(const u64 *)b);
}

static u64 mean_of(const u64 *ns)
{
	u64 sum = 0;
	int i;

	for (i = 0; i < TIMED; i++)
		sum += ns[i];
	return div_u64(sum, TIMED);
}

/* Reports lines of "FIGURE LEAST MOST", with percentiles by nearest rank. */
static void report_bounds(const char *what, u64 *least, u64 *most)
{
	static const struct {
		const char *name;
		int permille;
	} ranks[] = {
		{ "p50", 500 }, { "p95", 950 }, { "p99", 990 }, { "p999", 999 }, { "max", 1000 },
	};
	int i, rank;

	sort(least, TIMED, sizeof(*least), compare_ns, NULL);
	sort(most, TIMED, sizeof(*most), compare_ns, NULL);
	for (i = 0; i < ARRAY_SIZE(ranks); i++) {
		rank = DIV_ROUND_UP(TIMED * ranks[i].permille, 1000) - 1;
		report("%s_%s_ns %llu %llu\n", what, ranks[i].name, least[rank], most[rank]);
	}
	report("%s_mean_ns %llu %llu\n", what, mean_of(least), mean_of(most));
}

/* Task number i sleeps for @sleep_us(i). */
static void run_timed(unsigned int (*sleep_us)(int i))
{
	/* The spare one at either end gives the first and the last a neighbour. */
	struct timed *first = (struct timed *)case_alloc((TIMED + 2) * sizeof(*first)) + 1;
	u64 *least = case_alloc(TIMED * sizeof(u64)), *most = case_alloc(TIMED * sizeof(u64));
	struct kpool *pool = busy_pool("");
	int i;

	for (i = 0; i < TIMED; i++) {
		kpool_task_init(&first[i].task, &timed_type);
		first[i].sleep_us = sleep_us(i);
		first[i].before_submit = ktime_get_ns();
		CHECK_EQ(kpool_submit(pool, &first[i].task, 0), KPOOL_QUEUED);
		first[i].after_submit = ktime_get_ns();
	}
	first[-1].end = ktime_get_ns();
	release_all();
	kpool_flush(pool);
	first[TIMED].start = ktime_get_ns();

	for (i = 0; i < TIMED; i++) {
		least[i] = first[i].end - first[i].start;
		most[i] = first[i + 1].start - first[i - 1].end;
	}
	report_bounds("run", least, most);
	for (i = 0; i < TIMED; i++) {
		least[i] = first[i - 1].end - first[i].after_submit;
		most[i] = first[i].start - first[i].before_submit;
	}
	report_bounds("wait", least, most);
}

static unsigned int one_long_us(int i)
{
	return i < TIMED - 1 ? 3000 : 596000;
}

static unsigned int even_us(int i)
{
	return 100 + i;
}

/* p95 is in the first peak and p99 in the second. */
static unsigned int two_peaks_us(int i)
{
	return i % 25 ? 200 + i % 50 : 8000 + i;
}

/* Pareto: one task in N takes N times as long as the shortest, or longer. */
static unsigned int long_tail_us(int i)
{
	return 60 * TIMED / (TIMED - i);
}

static void many_short_tasks_and_one_long(void)
{
	run_timed(one_long_us);
}

static void even_load(void)
{
	run_timed(even_us);
}

static void two_peaked_load(void)
{
	run_timed(two_peaks_us);
}

static void long_tailed_load(void)
{
	run_timed(long_tail_us);
}

const struct test_case scene_cases[] = {
	CASE(hold_shared_pool),
	CASE(find_pool_closed),
	CASE(busy_private_pool),
	CASE(mixed_outcomes),
	CASE(quiet),
	CASE(hundred_idle_pools),
	CASE(million_refusals),
	CASE(many_short_tasks_and_one_long),
	CASE(even_load),
	CASE(two_peaked_load),
	CASE(long_tailed_load),
	{}
};
