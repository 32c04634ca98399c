// SPDX-License-Identifier: GPL-2.0
/*
 * Tasks that record what happens to them. Every case thereby also checks that
 * callbacks run in process context, that those of one task never overlap, and
 * that each accepted submit ends exactly once.
 */
#include <linux/preempt.h>
#include <linux/wait.h>

#include "test.h"

static LIST_HEAD(jobs);
static DECLARE_WAIT_QUEUE_HEAD(gate);
static atomic_t callbacks_started;

static bool may_go(struct job *job)
{
	return READ_ONCE(job->released) || case_is_over() || in_case_thread();
}

static void job_callback(struct job *job, atomic_t *counter, unsigned int held)
{
	if (!in_task() || irqs_disabled() || preempt_count())
		fault("a callback ran in atomic context");
	job->order = atomic_inc_return(&callbacks_started);
	job->started = jiffies;
	job->pid = current->pid;
	atomic_inc(counter);
	if (atomic_inc_return(&job->inside) != 1)
		fault("two callbacks of one task overlap");

	if (job->kind & WAKEABLE)
		job->result = wait_event_interruptible(gate, may_go(job));
	else if (job->kind & held)
		wait_event_idle(gate, may_go(job));
	job->told_to_stop = job->kind & FUTURE ? kpool_future_should_stop(&job->future) :
						 kpool_should_stop();
	if (job->body && !case_is_over())
		job->body(job);

	atomic_dec(&job->inside);
	atomic_inc_return_release(&job->ended);
}

static void job_run(struct kpool_task *task)
{
	struct job *job = container_of(task, struct job, task);

	job_callback(job, &job->runs, HELD);
}

static void job_drop(struct kpool_task *task, int reason)
{
	struct job *job = container_of(task, struct job, task);

	job->reason = reason;
	job_callback(job, &job->drops, HELD_DROP);
}

static int future_call(struct kpool_future *future)
{
	struct job *job = container_of(future, struct job, future);

	job_run(&job->task);
	return job->value;
}

static void timed_run(struct kpool_timed *timed)
{
	job_run(&timed->task);
}

static void timed_drop(struct kpool_timed *timed, int reason)
{
	job_drop(&timed->task, reason);
	if (reason == -ESHUTDOWN)
		atomic_inc_return_release(&container_of(timed, struct job, timed)->farewells);
}

DEFINE_KPOOL_TASK_TYPE(plain_type, "plain", job_run, NULL);
DEFINE_KPOOL_TASK_TYPE(droppable_type, "droppable", job_run, job_drop);
DEFINE_KPOOL_FUTURE_TYPE(plain_future, "future", future_call, false);
DEFINE_KPOOL_FUTURE_TYPE(droppable_future, "future", future_call, true);
DEFINE_KPOOL_TIMED_TYPE(plain_timed, "timer", timed_run, NULL);
DEFINE_KPOOL_TIMED_TYPE(droppable_timed, "timer", timed_run, timed_drop);

void set_job_kind(struct job *job, unsigned int kind)
{
	bool drops = kind & DROPPABLE;

	if (kind & FUTURE)
		kpool_future_init(&job->future, drops ? &droppable_future : &plain_future);
	else if (kind & (DELAYED | PERIODIC))
		kpool_timed_init(&job->timed, job->pool, drops ? &droppable_timed : &plain_timed);
	else
		kpool_task_init(&job->task, drops ? &droppable_type : &plain_type);
	job->kind = kind;
}

struct job *new_jobs(struct kpool *pool, int count, unsigned int kind)
{
	struct job *first = case_alloc(count * sizeof(*first)), *job;

	for (job = first; job < first + count; job++) {
		job->pool = pool;
		set_job_kind(job, kind);
		list_add_tail(&job->link, &jobs);
	}
	return first;
}

struct job *new_job(struct kpool *pool, unsigned int kind)
{
	return new_jobs(pool, 1, kind);
}

struct job *add_jobs(struct kpool *pool, int count, unsigned int kind)
{
	struct job *first = new_jobs(pool, count, kind);
	int i;

	for (i = 0; i < count; i++)
		CHECK_EQ(submit(&first[i], 0), KPOOL_QUEUED);
	return first;
}

struct job *add_job(struct kpool *pool, unsigned int kind)
{
	return add_jobs(pool, 1, kind);
}

static void submit_peer(struct job *job)
{
	job->result = submit(job->peer, job->flags);
}

void chain(struct job *job, struct job *peer, unsigned int flags)
{
	job->body = submit_peer;
	job->peer = peer;
	job->flags = flags;
}

void wake_jobs(void)
{
	wake_up_all(&gate);
}

void release(struct job *job)
{
	WRITE_ONCE(job->released, true);
	wake_jobs();
}

static struct job *oldest_waiting(void)
{
	struct job *job;

	list_for_each_entry(job, &jobs, link)
		if (job->kind & HELD && !job->released && atomic_read(&job->runs) &&
		    in_callback(job))
			return job;
	return NULL;
}

void release_one(void)
{
	AWAIT(oldest_waiting());
	release(oldest_waiting());
}

void release_all(void)
{
	struct job *job;

	list_for_each_entry(job, &jobs, link)
		WRITE_ONCE(job->released, true);
	wake_jobs();
}

bool is_pending(struct job *job)
{
	if (job->kind & (DELAYED | PERIODIC))
		return kpool_timed_pending(&job->timed);
	return kpool_task_pending(&job->task);
}

bool in_callback(struct job *job)
{
	return atomic_read_acquire(&job->inside);
}

static bool ended_once(struct job *job, int runs, int drops)
{
	return atomic_read_acquire(&job->ended) == 1 && atomic_read(&job->runs) == runs &&
	       atomic_read(&job->drops) == drops;
}

bool has_run(struct job *job)
{
	return ended_once(job, 1, 0);
}

bool was_dropped(struct job *job, int reason)
{
	return ended_once(job, 0, 1) && job->reason == reason;
}

void audit_jobs(void)
{
	struct job *job;

	list_for_each_entry(job, &jobs, link)
		audit_job(job);
	INIT_LIST_HEAD(&jobs);
}
