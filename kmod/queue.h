/* SPDX-License-Identifier: GPL-2.0 */
/* A pool's two locks, and the lists and counts under them. */
#ifndef _KPOOL_QUEUE_H
#define _KPOOL_QUEUE_H

#include "pool.h"
#include "spin.h"

/*
 * About a microsecond off a contended lock. Its holder gets several turns with the
 * cache line warm, which is far cheaper than passing the line back and forth.
 */
static inline void kpool_back_off(void)
{
	unsigned int i;

	for (i = 0; i < 32; i++)
		cpu_relax();
}

/*
 * Drops @lock, then wakes the worker that was called while it was held.
 * Preemption stays off in between: until the wake-up lands no other is sent,
 * and it holds off the RCU grace period that frees an exited thread.
 */
static __always_inline void kpool_unlock_and_wake(raw_spinlock_t *lock,
						  unsigned long flags,
						  struct task_struct *thread)
	__releases(lock)
{
	if (likely(!thread)) {
		kpool_spin_unlock(lock, flags);
		return;
	}
	preempt_disable();
	raw_spin_unlock_irqrestore(lock, flags);
	wake_up_process(thread);
	preempt_enable();
}

static inline unsigned long kpool_lock(struct kpool *pool)
	__acquires(&pool->run_lock) __acquires(&pool->submit_lock)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&pool->run_lock, flags);
	raw_spin_lock(&pool->submit_lock);
	return flags;
}

static inline void kpool_unlock(struct kpool *pool, unsigned long flags)
	__releases(&pool->submit_lock) __releases(&pool->run_lock)
{
	struct task_struct *thread = pool->wake;

	pool->wake = NULL;
	raw_spin_unlock(&pool->submit_lock);
	kpool_unlock_and_wake(&pool->run_lock, flags, thread);
}

static inline void kpool_assert_locked(struct kpool *pool)
{
	lockdep_assert_held(&pool->run_lock);
	lockdep_assert_held(&pool->submit_lock);
}

/* Tasks that are accepted and unfinished, and so hold room. Both locks. */
static inline unsigned long kpool_unfinished(const struct kpool *pool)
{
	return (unsigned long)pool->tickets - pool->released;
}

/* Gives back one task's room. Submitters read the count without run_lock. */
static inline void kpool_release_room(struct kpool *pool)
{
	WRITE_ONCE(pool->released, pool->released + 1);
}

/* No task may start for now, so no worker is called. Either lock. */
static inline bool kpool_held(const struct kpool *pool)
{
	return pool->frozen || (pool->parked && kpool_has(pool, KPOOL_ORDERED));
}

/* The figure: what no worker is running or about to take. Both locks. */
static inline unsigned long kpool_queued(const struct kpool *pool)
{
	if (unlikely(kpool_held(pool)))
		return kpool_unfinished(pool) - pool->active;
	return max_t(long, kpool_unfinished(pool) - pool->workers, pool->parked);
}

/* No task is queued and no callback runs or is owed. Both locks. */
static inline bool kpool_quiet(const struct kpool *pool)
{
	return !kpool_unfinished(pool) && !pool->aside;
}

/* Closed, with nothing left but to join threads. Both locks. */
static inline bool kpool_spent(const struct kpool *pool)
{
	return pool->state != KPOOL_STATE_RUNNING &&
	       pool->state < KPOOL_STATE_TIDYING &&
	       kpool_quiet(pool) && !pool->workers;
}

/*
 * The two list operations that every task goes through. They are list_add_tail()
 * and list_del() without the out-of-line checks that distributions turn on,
 * which cost a tenth of an empty task.
 */
static inline void kpool_inbox_push(struct kpool *pool, struct kpool_task *task)
{
	struct list_head *last = pool->inbox.prev;

	task->node.next = &pool->inbox;
	task->node.prev = last;
	pool->inbox.prev = &task->node;
	WRITE_ONCE(last->next, &task->node);
}

static inline void kpool_ready_pop(struct kpool *pool, struct kpool_task *first)
{
	__list_del(&pool->ready, first->node.next);
}

/* Workers that no backlog can do without. */
static inline unsigned int kpool_least_workers(const struct kpool *pool)
{
	return max(pool->config.core_workers, 1);
}

/* Exact under both locks, a hint without. */
static inline bool kpool_has_work(const struct kpool *pool)
{
	return !list_empty(&pool->inbox) || !list_empty(&pool->ready);
}

#endif /* _KPOOL_QUEUE_H */
