/* SPDX-License-Identifier: GPL-2.0 */
/* What a worker does, and how an idle one is called. */
#ifndef _KPOOL_WORKER_H
#define _KPOOL_WORKER_H

#include "runner.h"

struct kpool_worker {
	struct kpool_runner runner;
	struct kpool *pool;		/* I */
	struct kpool_errands errands;	/* T */
	struct list_head node;		/* B: on pool->idle or ->retired, or empty */
	bool retired;			/* B */
	u64 idle_since_ns;		/* B */
	u64 returned_ns;		/* T: from standing back */
	u32 wake_ns;			/* T: what a wake-up has cost of late */
	u8 search_score;		/* T: how well searching has paid of late */
	bool hooked;			/* I: the creator has a start or an exit hook... */
	struct completion hook_done;	/* ...and this follows each */
	u32 number;			/* I: in its thread's name */
};

/* What a worker is doing at one instant. */
struct kpool_worker_view {
	enum kpool_worker_state state;
	const struct kpool_name *name;	/* of its task, or NULL */
	u64 time_ns;			/* in that task, or idle */
};

void kpool_worker_serve(struct kpool_worker *worker);
void kpool_worker_read(struct kpool_worker *worker, struct kpool_worker_view *view);

/*
 * While tasks are queued and a worker is idle, one idle worker is the scout: it
 * is bound to look at the queue, and to call the next if it leaves tasks there.
 * So one wake-up at most is in flight, and yet no task is stranded.
 *
 * Returns the thread to wake, if any. The barrier in wake_up_process() pairs
 * with set_current_state() in kpool_worker_sleep().
 */
static inline struct task_struct *kpool_call_scout(struct kpool *pool)
{
	struct kpool_worker *worker;

	lockdep_assert_held(&pool->submit_lock);

	if (pool->scout || list_empty(&pool->idle))
		return NULL;

	worker = pool->searcher ?: list_first_entry(&pool->idle, struct kpool_worker, node);
	WRITE_ONCE(pool->scout, worker);
	return worker == pool->searcher ? NULL : worker->runner.thread;
}

/* Frees @worker of its duties as an idle worker. A balance must follow. */
static inline void kpool_worker_relieve(struct kpool *pool,
					struct kpool_worker *worker)
{
	if (pool->scout == worker)
		WRITE_ONCE(pool->scout, NULL);
	if (pool->searcher == worker)
		WRITE_ONCE(pool->searcher, NULL);
}

#endif /* _KPOOL_WORKER_H */
