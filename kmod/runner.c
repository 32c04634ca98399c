// SPDX-License-Identifier: GPL-2.0
/* Who is inside a pool's callbacks, and keeping a task from overlapping itself. */

#include <linux/hash.h>

#include "balance.h"
#include "drop.h"
#include "runner.h"

static unsigned int kpool_bucket_of_thread(const struct task_struct *thread)
{
	return hash_ptr(thread, KPOOL_RUNNER_HASH_BITS);
}

/* A call id carries its thread's bucket, so one table finds a runner by either. */
void kpool_runner_join(struct kpool *pool, struct kpool_runner *runner,
		       struct task_struct *thread, bool is_worker)
{
	lockdep_assert_held(&pool->run_lock);

	*runner = (struct kpool_runner){
		.thread = thread,
		.bucket = kpool_bucket_of_thread(thread),
		.is_worker = is_worker,
		.type_id = KPOOL_NO_TYPE,
	};
	INIT_LIST_HEAD(&runner->parked);
	hlist_add_head(&runner->node, &pool->runners[runner->bucket]);
}

void kpool_runner_leave(struct kpool *pool, struct kpool_runner *runner)
{
	lockdep_assert_held(&pool->run_lock);

	hlist_del(&runner->node);
}

/*
 * Between a begin and the callback, where more than the usual has happened: the
 * time that went on wake-ups, say, is the task's wait and not its run.
 */
void kpool_runner_catch_up(struct kpool_runner *runner)
{
	u64 now = ktime_get_ns();

	runner->wait_ns += now - runner->start_ns;
	runner->start_ns = now;
}

/* The first run of a name, and each run in a pool with hooks. */
void kpool_runner_run_unusual(struct kpool *pool, struct kpool_runner *runner)
{
	const struct kpool_config *creator = &pool->initial;

	if (!runner->times) {
		runner->times = kpool_name_times(pool, runner->name);
		/* They may be those of "other", so look again for the next task. */
		runner->type_id = KPOOL_NO_TYPE;
		kpool_runner_catch_up(runner);
	}

	if (creator->before_task)
		creator->before_task(pool, runner->task);
	kpool_runner_run(pool, runner);
	if (creator->after_task)
		creator->after_task(pool, runner->type);
}

void kpool_task_fail(struct kpool_task *task)
{
	struct kpool_call call = kpool_latest_call(task);
	struct kpool *pool = kpool_call_pool(call);
	struct kpool_runner *runner;
	unsigned long flags;

	if (!pool)
		return;

	raw_spin_lock_irqsave(&pool->run_lock, flags);
	runner = kpool_runner_find(pool, call.id, task);
	if (runner && runner->thread == current && !runner->drop_reason &&
	    runner->failed_ticket != runner->ticket) {
		runner->failed_ticket = runner->ticket;
		runner->times->failed++;
	}
	raw_spin_unlock_irqrestore(&pool->run_lock, flags);
	kpool_unref(pool);
}
EXPORT_SYMBOL_GPL(kpool_task_fail);

/*
 * Makes the callback of a task that is counted in pool->aside on this thread.
 * Lets go of the locks meanwhile; a balance must follow.
 */
unsigned long kpool_call_here(struct kpool *pool, struct kpool_task *task, int drop_reason,
			      unsigned long flags)
	__must_hold(&pool->run_lock) __must_hold(&pool->submit_lock)
{
	struct kpool_errands errands = {};
	struct kpool_runner runner;
	u64 now;

	list_del(&task->node);
	kpool_runner_join(pool, &runner, current, false);
	runner.drop_reason = drop_reason;
	kpool_runner_begin(pool, &runner, task, ktime_get_ns());
	kpool_commit(pool, flags);

	kpool_runner_catch_up(&runner);
	now = kpool_runner_call(pool, &runner);
	cond_resched();

	flags = kpool_lock(pool);
	kpool_runner_settle(pool, &runner, &errands);
	kpool_runner_end(pool, &runner, now);
	kpool_runner_leave(pool, &runner);
	if (errands.watcher) {
		/* Still counted in pool->aside, so the pool cannot go meanwhile. */
		kpool_commit(pool, flags);
		kpool_run_errands(pool, &errands);
		flags = kpool_lock(pool);
	}
	/* In one step, or a flush could count a ticket that is done already. */
	pool->aside--;
	kpool_ticket_done(pool, runner.ticket);
	return flags;
}

/* How many of the pool's callbacks the caller is inside. */
unsigned int kpool_callback_depth(struct kpool *pool)
{
	struct kpool_runner *runner;
	unsigned int depth = 0;

	lockdep_assert_held(&pool->run_lock);

	/* An interrupt is no part of the callback that it lands on. */
	if (!in_task())
		return 0;

	hlist_for_each_entry(runner, &pool->runners[kpool_bucket_of_thread(current)], node)
		depth += runner->thread == current;
	return depth;
}

/*
 * A worker is told as kthread_stop() would tell it, which ends its interruptible
 * sleeps for good. A borrowed thread is only woken, to ask kpool_should_stop().
 */
void kpool_runner_interrupt(struct kpool_runner *runner)
{
	if (runner->is_worker)
		set_tsk_thread_flag(runner->thread, TIF_NOTIFY_SIGNAL);
	if (runner->task)
		wake_up_process(runner->thread);
}

/* Under run_lock, which is let go between buckets. One that joins meanwhile may be missed. */
void kpool_runners_visit(struct kpool *pool,
			 void (*visit)(struct kpool *pool, struct kpool_runner *runner, void *data),
			 void *data)
{
	struct kpool_runner *runner;
	unsigned int bucket;
	unsigned long flags;

	for (bucket = 0; bucket < KPOOL_RUNNER_HASH_SIZE; bucket++) {
		if (hlist_empty(&pool->runners[bucket]))
			continue;
		raw_spin_lock_irqsave(&pool->run_lock, flags);
		hlist_for_each_entry(runner, &pool->runners[bucket], node)
			visit(pool, runner, data);
		raw_spin_unlock_irqrestore(&pool->run_lock, flags);
	}
}

static void kpool_visit_to_interrupt(struct kpool *pool, struct kpool_runner *runner, void *unused)
{
	kpool_runner_interrupt(runner);
}

/* The pool is stopped, which any runner that joins later sees for itself. */
void kpool_runners_interrupt(struct kpool *pool)
{
	kpool_runners_visit(pool, kpool_visit_to_interrupt, NULL);
}

/*
 * If a callback of @task, whose turn has come, may still be under way, moves it off
 * its list to wait for that. It stays pending.
 * Once @errands awaits a call, they must be run before another task is parked.
 */
bool kpool_task_park(struct kpool *pool, struct kpool_task *task, struct kpool_errands *errands)
{
	kpool_assert_locked(pool);

	if (kpool_task_at_rest(pool, task))
		return false;

	if (kpool_task_moved(pool, task)) {
		errands->awaited = kpool_latest_call(task);
		list_move(&task->node, &pool->moved);
	} else {
		list_move(&task->node, &kpool_runner_find(pool, task->call_id, task)->parked);
	}
	if (!task->drop_errno) {
		task->parked = true;
		pool->parked++;
	}
	return true;
}

void kpool_task_unpark(struct kpool *pool, struct kpool_task *task)
{
	pool->parked -= task->parked;
	task->parked = false;
}

/* Puts a parked task back, at the front, where it was. */
void kpool_task_requeue(struct kpool *pool, struct kpool_task *task)
{
	kpool_assert_locked(pool);

	kpool_task_unpark(pool, task);
	if (task->drop_errno) {
		list_move(&task->node, &pool->drops);
		kpool_dropper_kick(pool);
	} else if (pool->state == KPOOL_STATE_STOP && task->type->drop) {
		/* kpool_doom_backlog() could not see it. */
		kpool_doom(pool, task, -ESHUTDOWN);
	} else {
		list_move(&task->node, &pool->ready);
	}
}

/* After a callback, sees to the task if it has come up again, here or elsewhere. */
void kpool_runner_settle(struct kpool *pool, struct kpool_runner *runner,
			 struct kpool_errands *errands)
{
	struct kpool_task *task;

	kpool_assert_locked(pool);

	task = list_first_entry_or_null(&runner->parked, struct kpool_task, node);
	if (task)
		kpool_task_requeue(pool, task);

	if (runner->watcher) {
		errands->ended = (struct kpool_call){ runner->task, runner->call_id, pool->id };
		errands->watcher = runner->watcher;
		runner->watcher = 0;
		pool->watched--;
	}
}

void kpool_run_errands(struct kpool *pool, struct kpool_errands *errands)
{
	if (errands->watcher)
		kpool_call_announce(errands->ended, errands->watcher);
	if (errands->awaited.pool_id)
		kpool_call_watch(pool, errands->awaited);
	*errands = (struct kpool_errands){};
}
