// SPDX-License-Identifier: GPL-2.0
/* The creator's hooks around workers and tasks. state.c has "terminated" alone. */
#include <linux/sched/signal.h>

#include "test.h"

#define EVENTS	32

/* Letters: Start, Before, Run, After, Exit, Terminated. */
static struct diary {
	atomic_t length;
	char events[EVENTS + 1];
	pid_t pids[EVENTS];
	struct kpool_task *task;
	const struct kpool_task_type *type;
	/* The hook with this letter waits until it is changed. */
	char held;
} *diary;

static void note(char event)
{
	int i = atomic_inc_return(&diary->length) - 1;

	if (!in_task() || irqs_disabled() || preempt_count())
		fault("hook %c ran in atomic context", event);
	if (i < EVENTS) {
		diary->pids[i] = current->pid;
		WRITE_ONCE(diary->events[i], event);
	}
	while (READ_ONCE(diary->held) == event && !case_is_over())
		msleep(20);
}

static void on_start(struct kpool *pool)
{
	require(kpool_data(pool) == diary, HERE, "a hook got the wrong pool");
	note('S');
}

static void on_before(struct kpool *pool, struct kpool_task *task)
{
	diary->task = task;
	note('B');
}

static void on_run(struct job *job)
{
	note('R');
}

static void on_after(struct kpool *pool, const struct kpool_task_type *type)
{
	diary->type = type;
	note('A');
}

static void on_exit(struct kpool *pool)
{
	note('E');
	if (signal_pending(current))
		fault("the exit hook's sleeps would be cut short");
}

static void on_terminated(struct kpool *pool)
{
	note('T');
}

static struct kpool_config *all_hooks(void)
{
	struct kpool_config *config = case_alloc(sizeof(*config));

	diary = case_alloc(sizeof(*diary));
	kpool_config_init(config);
	config->data = diary;
	config->worker_start = on_start;
	config->before_task = on_before;
	config->after_task = on_after;
	config->worker_exit = on_exit;
	config->terminated = on_terminated;
	return config;
}

#define DIARY_READS(want)	diary_reads(want, HERE)

static void diary_reads(const char *want, const char *where)
{
	unsigned long since = jiffies;

	while (!all_quiet() || strcmp(diary->events, want))
		poll_again(since, where, diary->events);
}

static void run_noted(struct kpool *pool, unsigned int kind, unsigned int flags)
{
	struct job *job = new_job(pool, kind);

	job->body = on_run;
	CHECK(submit(job, flags) >= 0);
	AWAIT(has_run(job));
	CHECK(diary->task == &job->task);
}

static void hooks_bracket_each_kind_of_task_on_its_thread(void)
{
	struct kpool *pool = new_pool_with(all_hooks(), "max_workers=1");
	int i;

	DIARY_READS("");
	run_noted(pool, PLAIN, 0);
	run_noted(pool, PLAIN, 0);
	run_noted(pool, FUTURE, 0);
	run_noted(pool, DELAYED, 0);
	destroy_pool(pool);
	DIARY_READS("SBRABRABRABRAET");
	for (i = 1; diary->events[i] != 'T'; i++)
		CHECK_EQ(diary->pids[i], diary->pids[0]);
}

static void caller_run_has_hooks_and_a_drop_has_none(void)
{
	struct kpool *pool = busy_pool_with(all_hooks(), "queue_capacity=0 reject_policy=discard");

	CHECK_EQ(submit(new_job(pool, DROPPABLE), 0), KPOOL_DISCARDED);
	SET(pool, "reject_policy=caller_runs");
	run_noted(pool, PLAIN, KPOOL_MAY_RUN);
	DIARY_READS("SBBRA");
	CHECK(diary->pids[2] == current->pid && diary->pids[4] == current->pid);

	/* A worker makes this drop. */
	SET(pool, "queue_capacity=1 queue_timeout_ms=1");
	add_job(pool, DROPPABLE);
	msleep(20);
	release_all();
	SETTLES(pool, "dropped=2");
	DIARY_READS("SBBRAA");
}

static void free_in_run(struct kpool_task *task)
{
	poison(task, sizeof(*task));
}

DEFINE_KPOOL_TASK_TYPE(freeing_type, "freeing", free_in_run, NULL);

static void lone_after_hook_gets_the_type_of_a_freed_task(void)
{
	struct kpool_task *task = case_alloc(sizeof(*task));
	struct kpool_config *config = all_hooks();

	config->worker_start = NULL;
	config->before_task = NULL;
	kpool_task_init(task, &freeing_type);
	CHECK_EQ(kpool_submit(new_pool_with(config, ""), task, 0), KPOOL_QUEUED);
	DIARY_READS("A");
	CHECK(diary->type == &freeing_type && is_poisoned(task, sizeof(*task)));
}

static void flush_waits_for_the_after_hook(void)
{
	struct kpool *pool = new_pool_with(all_hooks(), "");
	struct call *flush;

	diary->held = 'A';
	run_noted(pool, PLAIN, 0);
	flush = start_flush(pool);
	CHECK(blocks(flush));
	WRITE_ONCE(diary->held, 0);
	result_of(flush);
}

static void slow_start_holds_up_only_its_own_pool(void)
{
	struct kpool *pool = new_pool_with(all_hooks(), "core_workers=2");
	struct job *elsewhere;

	diary->held = 'S';
	add_jobs(pool, 2, HELD);
	elsewhere = add_job(new_pool(""), PLAIN);
	AWAIT(has_run(elsewhere));
	DIARY_READS("S");
	WRITE_ONCE(diary->held, 0);
	SETTLES(pool, "active=2");
}

static void every_way_out_calls_the_exit_hook(void)
{
	struct kpool *pool = new_pool_with(all_hooks(), "core_workers=3");

	CHECK_EQ(kpool_prestart(pool), 0);
	DIARY_READS("SSS");
	SET(pool, "max_workers=2");
	DIARY_READS("SSSE");
	SET(pool, "core_timeout=1 keepalive_ms=1");
	DIARY_READS("SSSEEE");

	SET(pool, "core_workers=1 core_timeout=0");
	add_job(pool, HELD | WAKEABLE);
	DIARY_READS("SSSEEESB");
	WRITE_ONCE(diary->held, 'E');
	CHECK_EQ(kpool_shutdown_now(pool), 0);
	DIARY_READS("SSSEEESBAE");
	WRITE_ONCE(diary->held, 0);
	DIARY_READS("SSSEEESBAET");
}

const struct test_case hook_cases[] = {
	CASE(hooks_bracket_each_kind_of_task_on_its_thread),
	CASE(caller_run_has_hooks_and_a_drop_has_none),
	CASE(lone_after_hook_gets_the_type_of_a_freed_task),
	CASE(flush_waits_for_the_after_hook),
	CASE(slow_start_holds_up_only_its_own_pool),
	CASE(every_way_out_calls_the_exit_hook),
	{}
};
