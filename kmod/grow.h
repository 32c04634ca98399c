/* SPDX-License-Identifier: GPL-2.0 */
/* growth = auto: threads for tasks that sleep, and none for tasks that compute. */
#ifndef _KPOOL_GROW_H
#define _KPOOL_GROW_H

#include "queue.h"

/* More runnable workers than this for each CPU are a crowd. */
#define KPOOL_CROWD_PER_CPU	2

void kpool_grower_init(struct kpool *pool);
void kpool_grower_start(struct kpool *pool);

/* The next task that has to wait must start the grower. */
static inline bool kpool_grower_on_call(const struct kpool *pool)
{
	return pool->config.growth == KPOOL_GROWTH_AUTO && !pool->grower.on &&
	       kpool_least_workers(pool) < pool->config.max_workers;
}

/* Tasks wait, or the busy workers may be a crowd. */
static inline bool kpool_grower_needed(const struct kpool *pool)
{
	unsigned int few = max(kpool_least_workers(pool), KPOOL_CROWD_PER_CPU * pool->grower.cpus);

	return kpool_unfinished(pool) > min(pool->workers, few) && !kpool_held(pool);
}

static inline void kpool_grower_balance(struct kpool *pool)
{
	if (unlikely(kpool_grower_on_call(pool)) && kpool_grower_needed(pool))
		kpool_grower_start(pool);
}

#endif /* _KPOOL_GROW_H */
