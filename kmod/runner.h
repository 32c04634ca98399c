/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A runner is whoever is making a pool's callbacks: a worker, the dropper, or a
 * submitter under caller_runs. A callback may free its task, so from its start
 * the runner holds all that the pool still needs to know.
 */
#ifndef _KPOOL_RUNNER_H
#define _KPOOL_RUNNER_H

#include <linux/timekeeping.h>

#include "figures.h"
#include "wait.h"

/* T: only the runner's own thread uses it. */
struct kpool_runner {
	struct hlist_node node;		/* R: in pool->runners */
	struct task_struct *thread;	/* I */
	u32 id;				/* I: its low bits are its hash bucket */
	bool is_worker;			/* I */

	struct kpool_task *task;	/* R: or NULL; may be freed */
	u64 ticket;			/* R */
	struct list_head parked;	/* R: @task, if it came up again meanwhile */
	struct kpool_name *name;	/* R */
	struct kpool_task_type *type;	/* T */
	int drop_reason;		/* T: 0 for a run */
	u64 queued_ns;			/* T */
	u64 start_ns;			/* T */
};

void kpool_runner_join(struct kpool *pool, struct kpool_runner *runner,
		       struct task_struct *thread, bool is_worker);
void kpool_runner_leave(struct kpool *pool, struct kpool_runner *runner);
unsigned int kpool_callback_depth(struct kpool *pool);
void kpool_runners_interrupt(struct kpool *pool);
void kpool_runner_interrupt(struct kpool_runner *runner);
bool kpool_task_park(struct kpool *pool, struct kpool_task *task);
void kpool_task_unpark(struct kpool *pool, struct kpool_task *task);
void kpool_runner_requeue(struct kpool *pool, struct kpool_runner *runner);

/*
 * Who is inside a callback of @task, if anyone. The address alone would also
 * match a new task in the memory of one that still runs, but a new task has no
 * runner id.
 */
static inline struct kpool_runner *kpool_runner_of(struct kpool *pool,
						   const struct kpool_task *task)
{
	struct kpool_runner *runner;
	u32 id = task->runner;

	lockdep_assert_held(&pool->run_lock);

	hlist_for_each_entry(runner, &pool->runners[id % KPOOL_RUNNER_HASH_SIZE], node)
		if (runner->id == id && runner->task == task)
			return runner;
	return NULL;
}

/* Takes over a pending @task that is on no list and in no callback. */
static __always_inline void kpool_runner_begin(struct kpool *pool,
					       struct kpool_runner *runner,
					       struct kpool_task *task, u64 now)
{
	lockdep_assert_held(&pool->run_lock);

	runner->task = task;
	runner->ticket = task->ticket;
	runner->type = task->type;
	runner->name = kpool_name_of(pool, task->type);
	runner->drop_reason = task->drop_reason;
	runner->queued_ns = task->queued_ns;
	/* @now was read before the lock, so perhaps before the submit. */
	runner->start_ns = max(now, task->queued_ns);
	task->runner = runner->id;

	/*
	 * Fully ordered. It hands the fields above to the next kpool_task_claim(),
	 * and keeps the callback's reads after the clearing, which pairs with
	 * the barrier in kpool_task_joins().
	 */
	xchg(&task->pool, NULL);
}

/* Makes the callback, with no lock held. Returns the time at which it ended. */
static __always_inline u64 kpool_runner_call(struct kpool *pool,
					     struct kpool_runner *runner)
{
	if (unlikely(runner->drop_reason)) {
		runner->type->drop(runner->task, runner->drop_reason);
		return ktime_get_ns();
	}
	if (unlikely(!READ_ONCE(runner->name->times))) {
		kpool_name_add_times(pool, runner->name);
		runner->start_ns = ktime_get_ns();
	}
	runner->type->run(runner->task);
	return ktime_get_ns();
}

/* Needs submit_lock too, and a balance after it, if pool->tight is set. */
static __always_inline void kpool_runner_end(struct kpool *pool,
					     struct kpool_runner *runner, u64 now)
{
	lockdep_assert_held(&pool->run_lock);

	if (likely(!runner->drop_reason))
		kpool_count_run(pool, runner->name,
				runner->start_ns - runner->queued_ns,
				now - runner->start_ns);
	runner->task = NULL;
	if (unlikely(!list_empty(&runner->parked)))
		kpool_runner_requeue(pool, runner);
	kpool_ticket_done(pool, runner->ticket);
}

#endif /* _KPOOL_RUNNER_H */
