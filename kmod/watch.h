/* SPDX-License-Identifier: GPL-2.0 */
/* What a pool notes for its alarms, and when they are looked at. */
#ifndef _KPOOL_WATCH_H
#define _KPOOL_WATCH_H

#include "queue.h"

/* The longest time between two looks at a pool that has tasks. */
#define KPOOL_WATCH_TICK_MS	200U

/* One look at a pool. Each value is in the unit of its threshold. */
struct kpool_sample {
	struct kpool_sight sights[KPOOL_NR_ALARMS];	/* for reject, since the last look */
	unsigned int busy_ms;	/* for how long activity has been at its threshold */
	bool quiet;
};

void kpool_watch_configure(struct kpool *pool);
void kpool_watch_start(struct kpool *pool);
void kpool_watch_kick(struct kpool *pool);
void kpool_watch_note(struct kpool *pool, enum kpool_alarm_kind kind, u64 value,
		      const struct kpool_name *name, pid_t pid);
void kpool_watch_note_queue(struct kpool *pool);
void kpool_watch_sample(struct kpool *pool, struct kpool_sample *sample);

/* A full pool has refused a task of @name, dropped it or made its caller run it. */
static inline void kpool_watch_note_overflow(struct kpool *pool, const struct kpool_name *name)
{
	struct kpool_sight *sight = &pool->watch.sights[KPOOL_ALARM_KIND_REJECT];

	sight->value += pool->config.alarm_reject > 0;
	sight->name = name;
}

/* Unlike pool->active, this does not dip while a worker is between two tasks. */
static inline unsigned long kpool_busy_workers(const struct kpool *pool)
{
	return kpool_unfinished(pool) - kpool_queued(pool);
}

/* A worker passes through a balance when it wakes and when it runs out of tasks. */
static inline void kpool_watch_balance(struct kpool *pool)
{
	struct kpool_watch *watch = &pool->watch;

	if (unlikely(!watch->on) && !kpool_quiet(pool))
		kpool_watch_start(pool);
	if (unlikely(watch->busy != (kpool_busy_workers(pool) >= watch->busy_level))) {
		watch->busy = !watch->busy;
		watch->busy_since = jiffies;
	}
}

#endif /* _KPOOL_WATCH_H */
