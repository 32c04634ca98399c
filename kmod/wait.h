/* SPDX-License-Identifier: GPL-2.0 */
/* Cancel and flush, and their waits for callbacks to end. */
#ifndef _KPOOL_WAIT_H
#define _KPOOL_WAIT_H

#include "pool.h"

/* Together with the task's address, names one callback that was begun. */
struct kpool_call {
	u32 id;
	u16 pool_id;	/* 0 for none */
};

/* Exact where the task is pending in a pool whose lock is held. */
static inline struct kpool_call kpool_latest_call(const struct kpool_task *task)
{
	return (struct kpool_call){ READ_ONCE(task->call_id), READ_ONCE(task->call_pool_id) };
}

static inline bool kpool_same_call(struct kpool_call a, struct kpool_call b)
{
	return a.id == b.id && a.pool_id == b.pool_id;
}

bool kpool_call_ended(struct kpool_call call, const struct kpool_task *task);
void kpool_await_call(struct kpool_call call, const struct kpool_task *task);
void kpool_tell_waiters(struct kpool *pool, u64 ticket);
bool kpool_being_cancelled(struct kpool *pool, const struct kpool_task *task);

/* Called exactly once for each ticket, when nothing more will come of it. */
static inline void kpool_ticket_done(struct kpool *pool, u64 ticket)
{
	if (unlikely(!list_empty(&pool->waiters)))
		kpool_tell_waiters(pool, ticket);
}

#endif /* _KPOOL_WAIT_H */
