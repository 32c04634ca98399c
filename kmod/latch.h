/* SPDX-License-Identifier: GPL-2.0 */
/* Where threads wait for a future or a group, each for a condition of its own. */
#ifndef _KPOOL_LATCH_H
#define _KPOOL_LATCH_H

#include <kpool.h>

#include "spin.h"

/* Exact under the latch's lock, and a hint without. */
typedef bool kpool_ready_t(const void *subject);

static inline void kpool_latch_init(struct kpool_latch *latch)
{
	raw_spin_lock_init(&latch->lock);
	INIT_LIST_HEAD(&latch->sleepers);
}

bool kpool_latch_wait(struct kpool_latch *latch, kpool_ready_t *ready, const void *subject,
		      unsigned int state, unsigned long timeout);
void kpool_latch_wake(struct kpool_latch *latch);

#endif /* _KPOOL_LATCH_H */
