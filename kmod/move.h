/* SPDX-License-Identifier: GPL-2.0 */
/* A task whose turn comes in one pool while it may still run in another. */
#ifndef _KPOOL_MOVE_H
#define _KPOOL_MOVE_H

#include "pool.h"

/* One callback that was begun. @task may have been freed, so is only compared. */
struct kpool_call {
	const struct kpool_task *task;
	u32 id;
	u16 pool_id;	/* 0 for none */
};

/* In place of a pool's id: more than one pool has asked. */
#define KPOOL_ALL_POOLS	U32_MAX

/* Exact where the task is pending in a pool whose lock is held. */
static inline struct kpool_call kpool_latest_call(const struct kpool_task *task)
{
	return (struct kpool_call){
		.task = task,
		.id = READ_ONCE(task->call_id),
		.pool_id = READ_ONCE(task->call_pool_id),
	};
}

static inline bool kpool_same_call(struct kpool_call a, struct kpool_call b)
{
	return a.task == b.task && a.id == b.id && a.pool_id == b.pool_id;
}

static inline bool kpool_task_moved(const struct kpool *pool, const struct kpool_task *task)
{
	return task->call_pool_id && task->call_pool_id != pool->id;
}

/* No pool may be locked for these. */
struct kpool *kpool_call_pool(struct kpool_call call);
bool kpool_call_ended(struct kpool_call call, u32 watcher);
void kpool_call_watch(struct kpool *pool, struct kpool_call call);
void kpool_call_announce(struct kpool_call call, u32 watcher);

#endif /* _KPOOL_MOVE_H */
