// SPDX-License-Identifier: GPL-2.0
/* Cancel and flush, and their waits for callbacks to end. */

#include "balance.h"
#include "runner.h"
#include "wait.h"

/* Waits for @left of the tickets from @first to @last. On its thread's stack. */
struct kpool_waiter {
	struct list_head node;		/* B */
	u64 first;
	u64 last;
	unsigned long left;		/* R */
	struct completion done;

	/*
	 * The task under kpool_cancel_sync(), or NULL. Its callback may free it,
	 * so this is only compared, and its ticket tells it from a new task at
	 * the same address.
	 */
	const struct kpool_task *task;
	u64 task_ticket;
};

void kpool_tell_waiters(struct kpool *pool, u64 ticket)
{
	struct kpool_waiter *waiter;

	lockdep_assert_held(&pool->run_lock);

	list_for_each_entry(waiter, &pool->waiters, node)
		if (ticket >= waiter->first && ticket <= waiter->last &&
		    !--waiter->left)
			complete(&waiter->done);
}

bool kpool_being_cancelled(struct kpool *pool, const struct kpool_task *task)
{
	struct kpool_waiter *waiter;

	if (!pool->cancellers)
		return false;

	list_for_each_entry(waiter, &pool->waiters, node)
		if (waiter->task == task && waiter->task_ticket == task->ticket)
			return true;
	return false;
}

static void kpool_wait_and_unlock(struct kpool *pool, unsigned long flags,
				  struct kpool_waiter *waiter)
	__releases(&pool->submit_lock) __releases(&pool->run_lock)
{
	if (waiter->left) {
		init_completion(&waiter->done);
		list_add(&waiter->node, &pool->waiters);
		pool->cancellers += !!waiter->task;
		kpool_commit(pool, flags);

		wait_for_completion(&waiter->done);

		flags = kpool_lock(pool);
		list_del(&waiter->node);
		pool->cancellers -= !!waiter->task;
	}
	kpool_commit(pool, flags);
}

void kpool_flush(struct kpool *pool)
{
	struct kpool_waiter waiter = {};
	unsigned long flags;

	might_sleep();

	flags = kpool_lock(pool);
	if (!WARN_ONCE(kpool_callback_depth(pool),
		       "kpool: %s: flushed by its own callback\n", pool->name)) {
		waiter.last = pool->tickets;
		waiter.left = kpool_unfinished(pool) + pool->aside;
	}
	kpool_wait_and_unlock(pool, flags, &waiter);
}
EXPORT_SYMBOL_GPL(kpool_flush);

static bool kpool_unqueue(struct kpool *pool, struct kpool_task *task)
{
	kpool_assert_locked(pool);

	if (READ_ONCE(task->pool) != pool || task->drop_reason)
		return false;

	list_del(&task->node);
	kpool_task_unpark(pool, task);
	kpool_release_room(pool);
	pool->cancelled++;
	kpool_ticket_done(pool, task->ticket);
	/* Pairs with kpool_task_claim(), for a next submit to another pool. */
	smp_store_release(&task->pool, NULL);
	return true;
}

bool kpool_cancel(struct kpool *pool, struct kpool_task *task)
{
	unsigned long flags;
	bool cancelled;

	if (!kpool_task_pending(task))
		return false;

	flags = kpool_lock(pool);
	cancelled = kpool_unqueue(pool, task);
	kpool_commit(pool, flags);
	return cancelled;
}
EXPORT_SYMBOL_GPL(kpool_cancel);

bool kpool_cancel_sync(struct kpool *pool, struct kpool_task *task)
{
	struct kpool_waiter waiter = { .task = task };
	struct kpool_runner *runner;
	unsigned long flags;
	bool cancelled;

	might_sleep();

	flags = kpool_lock(pool);
	runner = kpool_runner_of(pool, task);
	waiter.task_ticket = task->ticket;

	/* A drop that is owed comes after the present run, so it covers both. */
	if (READ_ONCE(task->pool) == pool && task->drop_reason)
		waiter.first = task->ticket;
	else if (runner)
		waiter.first = runner->ticket;
	waiter.last = waiter.first;
	waiter.left = waiter.first &&
		      !WARN_ONCE(runner && runner->thread == current,
				 "kpool: %s: a callback waits for itself\n", pool->name);

	cancelled = kpool_unqueue(pool, task);
	kpool_wait_and_unlock(pool, flags, &waiter);
	return cancelled;
}
EXPORT_SYMBOL_GPL(kpool_cancel_sync);
