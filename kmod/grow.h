/* SPDX-License-Identifier: GPL-2.0 */
/* growth = auto: threads for tasks that sleep, and none for tasks that compute. */
#ifndef _KPOOL_GROW_H
#define _KPOOL_GROW_H

#include "queue.h"

void kpool_grower_init(struct kpool *pool);
void kpool_grower_start(struct kpool *pool);

/* The next task that has to wait must start the grower. */
static inline bool kpool_grower_on_call(const struct kpool *pool)
{
	const struct kpool_config *config = &pool->config;

	return config->growth == KPOOL_GROWTH_AUTO && !pool->grower.on &&
	       max(config->core_workers, 1) < config->max_workers;
}

static inline void kpool_grower_balance(struct kpool *pool)
{
	if (unlikely(kpool_grower_on_call(pool)) && kpool_unfinished(pool) > pool->workers)
		kpool_grower_start(pool);
}

#endif /* _KPOOL_GROW_H */
