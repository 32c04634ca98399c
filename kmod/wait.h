/* SPDX-License-Identifier: GPL-2.0 */
/* Cancel and flush, and their waits for callbacks to end. */
#ifndef _KPOOL_WAIT_H
#define _KPOOL_WAIT_H

#include "pool.h"

void kpool_tell_waiters(struct kpool *pool, u64 ticket);
bool kpool_being_cancelled(struct kpool *pool, const struct kpool_task *task);

/* Called exactly once for each ticket, when nothing more will come of it. */
static inline void kpool_ticket_done(struct kpool *pool, u64 ticket)
{
	if (unlikely(!list_empty(&pool->waiters)))
		kpool_tell_waiters(pool, ticket);
}

#endif /* _KPOOL_WAIT_H */
