/* SPDX-License-Identifier: GPL-2.0 */
/* Tasks with a result, alone and in groups. <kpool.h> includes this. */
#ifndef _KPOOL_FUTURE_H
#define _KPOOL_FUTURE_H

#include <linux/atomic.h>
#include <linux/spinlock_types.h>

#include <kpool.h>

struct kpool_future;

/**
 * enum kpool_outcome - what has become of a future, and so what its result is
 * @KPOOL_OUTCOME_PENDING: Nothing yet. The result reads -EINPROGRESS.
 * @KPOOL_OUTCOME_RAN: The result is what its callback returned.
 * @KPOOL_OUTCOME_REFUSED: The result is the error of the submit.
 * @KPOOL_OUTCOME_DROPPED: The result is -EBUSY (a discard policy), -ETIMEDOUT
 *	(``queue_timeout_ms``) or -ESHUTDOWN (the pool was stopped).
 * @KPOOL_OUTCOME_CANCELLED: The result is -ECANCELED.
 */
enum kpool_outcome {
	KPOOL_OUTCOME_PENDING,
	KPOOL_OUTCOME_RAN,
	KPOOL_OUTCOME_REFUSED,
	KPOOL_OUTCOME_DROPPED,
	KPOOL_OUTCOME_CANCELLED,
};

/**
 * struct kpool_future_type - a kind of future; see DEFINE_KPOOL_FUTURE_TYPE()
 * @call: Does the work.
 */
struct kpool_future_type {
	int (*call)(struct kpool_future *future);
	/* private: */
	struct kpool_task_type task_type;
};

void __kpool_future_run(struct kpool_task *task);
void __kpool_future_drop(struct kpool_task *task, int reason);

/**
 * DEFINE_KPOOL_FUTURE_TYPE() - define a static &struct kpool_future_type
 * @var: The variable's name.
 * @task_name: As for DEFINE_KPOOL_TASK_TYPE().
 * @call_fn: Returns the result. A negative one is a failure, and counts as
 *	``failed``. It must not free or re-initialise the future.
 * @droppable: True if the pool may give the future up without calling @call_fn.
 */
#define DEFINE_KPOOL_FUTURE_TYPE(var, task_name, call_fn, droppable)		\
	static struct kpool_future_type var = {					\
		.call = (call_fn),						\
		.task_type = __KPOOL_TASK_TYPE(task_name, __kpool_future_run,	\
					       (droppable) ? __kpool_future_drop : NULL), \
	}

/* Where threads wait for an outcome. */
struct kpool_latch {
	raw_spinlock_t lock;
	struct list_head sleepers;
};

/**
 * struct kpool_future - a task with a result, embedded in the caller's object
 *
 * All of it is private. It serves for one submit. Once submitted it must be kept,
 * even after a cancel, until a wait or kpool_future_done() has seen its outcome
 * and every other call on it has returned.
 */
struct kpool_future {
	/* private: the group's latch, or with no group its own, guards the outcome */
	struct kpool_task task;
	struct kpool_latch latch;
	struct kpool_group *group;
	struct list_head member;
	atomic_t phase;
	atomic_t holds;		/* the submit's and the pool's */
	int result;
	bool unwanted;
	u8 verdict;		/* becomes the outcome when both have let go */
	u8 outcome;
};

/**
 * struct kpool_group - futures that are waited for together
 *
 * All of it is private. The group and its futures must be kept until a wait for
 * all of them has succeeded, and every other wait has returned.
 */
struct kpool_group {
	/* private: the latch guards the rest */
	struct kpool_latch latch;
	struct list_head members;
	unsigned long unfinished;
	struct kpool_future *winner;
	int error;
	bool cancelled;
};

/**
 * kpool_future_init() - make a new future
 * @future: Must not be in use, by a pool, a waiter or a group.
 * @type: Its callback and name.
 */
void kpool_future_init(struct kpool_future *future, struct kpool_future_type *type);

/**
 * kpool_future_submit() - hand a future to a pool
 * @pool: The pool.
 * @future: The future.
 * @flags: &enum kpool_submit_flags.
 *
 * A refusal becomes the future's outcome, so the caller can leave it to the wait.
 *
 * Context: As kpool_submit().
 * Return: As kpool_submit(). Also -ECANCELED if the future has been cancelled,
 * and -EALREADY if it was submitted before; neither changes its outcome.
 */
int kpool_future_submit(struct kpool *pool, struct kpool_future *future, unsigned int flags);

/**
 * kpool_future_cancel() - keep a future's callback from starting
 * @future: The future, submitted or not.
 *
 * If the callback has started, kpool_future_should_stop() turns true for it. A
 * submit that waits for room goes on waiting, and the outcome comes when it returns.
 *
 * Context: Any but NMI.
 * Return: True if this call makes the outcome %KPOOL_OUTCOME_CANCELLED.
 */
bool kpool_future_cancel(struct kpool_future *future);

/**
 * kpool_future_should_stop() - should this future's callback give up?
 * @future: The future.
 *
 * Return: True after a cancel that came too late, or if kpool_should_stop() is.
 */
bool kpool_future_should_stop(struct kpool_future *future);

/**
 * kpool_future_wait() - wait for a future's outcome
 * @future: The future. Any number of threads may wait.
 *
 * Context: May sleep.
 * Return: Its result; see &enum kpool_outcome.
 */
int kpool_future_wait(struct kpool_future *future);

/**
 * kpool_future_wait_killable() - wait for a future's outcome or a fatal signal
 * @future: The future.
 *
 * Context: May sleep.
 * Return: True if it has an outcome. If not, the pool still uses the future.
 */
bool __must_check kpool_future_wait_killable(struct kpool_future *future);

/**
 * kpool_future_wait_timeout() - wait for a future's outcome, for a time
 * @future: The future.
 * @timeout: In jiffies.
 *
 * Context: May sleep.
 * Return: True if it has an outcome. If not, the pool still uses the future.
 */
bool __must_check kpool_future_wait_timeout(struct kpool_future *future, unsigned long timeout);

/**
 * kpool_future_outcome() - what has become of a future
 * @future: The future.
 *
 * Context: Any but NMI.
 * Return: Its outcome so far.
 */
enum kpool_outcome kpool_future_outcome(struct kpool_future *future);

/**
 * kpool_future_done() - poll a future
 * @future: The future.
 *
 * Context: Any but NMI.
 * Return: True if it has an outcome.
 */
static inline bool kpool_future_done(struct kpool_future *future)
{
	return kpool_future_outcome(future) != KPOOL_OUTCOME_PENDING;
}

/**
 * kpool_future_result() - read a future's result without waiting
 * @future: The future.
 *
 * Context: Any but NMI.
 * Return: See &enum kpool_outcome.
 */
static inline int kpool_future_result(struct kpool_future *future)
{
	return kpool_future_done(future) ? future->result : -EINPROGRESS;
}

/**
 * kpool_group_init() - make an empty group
 * @group: The group.
 */
void kpool_group_init(struct kpool_group *group);

/**
 * kpool_group_add() - put a future in a group
 * @group: The group. A member's callback may add further members.
 * @future: Fresh from kpool_future_init(). Submit it next, to any pool, or cancel it.
 *
 * Context: Any but NMI.
 */
void kpool_group_add(struct kpool_group *group, struct kpool_future *future);

/**
 * kpool_group_cancel() - kpool_future_cancel() each member, and any added later
 * @group: The group.
 *
 * Context: May sleep, but waits for no task.
 */
void kpool_group_cancel(struct kpool_group *group);

/**
 * kpool_group_wait() - wait until every member has an outcome
 * @group: The group.
 *
 * Context: May sleep.
 * Return: 0, or the negative result that came first.
 */
int kpool_group_wait(struct kpool_group *group);

/**
 * kpool_group_wait_killable() - wait for every member or a fatal signal
 * @group: The group.
 *
 * Context: May sleep.
 * Return: True if all have an outcome, so that kpool_group_wait() returns at once.
 */
bool __must_check kpool_group_wait_killable(struct kpool_group *group);

/**
 * kpool_group_wait_timeout() - wait for every member, for a time
 * @group: The group.
 * @timeout: In jiffies; 0 polls.
 *
 * Context: May sleep.
 * Return: True if all have an outcome, so that kpool_group_wait() returns at once.
 */
bool __must_check kpool_group_wait_timeout(struct kpool_group *group, unsigned long timeout);

/**
 * kpool_group_wait_any() - wait for the first success, and cancel the rest
 * @group: The group.
 *
 * Members that had started may still run. Call kpool_group_wait() before the group
 * or any member is freed.
 *
 * Context: May sleep.
 * Return: The first member whose result was not negative, or NULL if all failed.
 */
struct kpool_future *kpool_group_wait_any(struct kpool_group *group);

#endif /* _KPOOL_FUTURE_H */
