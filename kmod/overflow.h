/* SPDX-License-Identifier: GPL-2.0 */
/* Submits that may find the pool full, and the reject policies. */
#ifndef _KPOOL_OVERFLOW_H
#define _KPOOL_OVERFLOW_H

#include "pool.h"

int kpool_submit_slow(struct kpool *pool, struct kpool_task *task, unsigned int flags);
void __kpool_admit_blocked(struct kpool *pool);
void kpool_rejudge_blocked(struct kpool *pool);

/* Hands whatever room there is to the blocked submitters. */
static inline void kpool_admit_blocked(struct kpool *pool)
{
	if (unlikely(!list_empty(&pool->blocked)))
		__kpool_admit_blocked(pool);
}

#endif /* _KPOOL_OVERFLOW_H */
