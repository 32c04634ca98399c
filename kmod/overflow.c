// SPDX-License-Identifier: GPL-2.0
/* Submits that may find the pool full, and the reject policies. */

#include <linux/jiffies.h>

#include "balance.h"
#include "drop.h"
#include "freeze.h"
#include "overflow.h"
#include "runner.h"
#include "submit.h"

/* Results that the caller never sees. */
enum {
	KPOOL_BLOCKED = KPOOL_DISCARDED + 1,	/* on pool->blocked */
	KPOOL_ASK,				/* the custom handler decides */
	KPOOL_AGAIN,				/* to be judged afresh */
};

/* One submit, on its caller's stack. */
struct kpool_request {
	struct kpool_task *task;
	unsigned int flags;
	unsigned int depth;		/* callbacks of the pool that it is inside */
	bool saturated;			/* it has found the pool full */
	unsigned long since;		/* when it first did, in jiffies */
	bool asked;			/* the custom handler has given @answer */
	enum kpool_policy answer;

	/* A callback of the task that is known to be over. */
	struct kpool_call ended;

	/* While it is blocked. */
	struct list_head node;		/* B */
	int result;			/* B */
	unsigned int timeout_ms;
	bool has_ref;
	struct completion judged;
};

static int kpool_count_result(struct kpool *pool, struct kpool_task *task, int result)
{
	struct kpool_name *name;

	if (result >= 0)
		return result;

	name = kpool_name_of(pool, task->type);
	name->rejected++;
	pool->rejected++;
	if (result != -ESHUTDOWN && result != -ECANCELED)
		kpool_watch_note_overflow(pool, name);
	trace_kpool_reject(pool->name, task->type->name, result);
	return result;
}

static bool kpool_callers_may_run(const struct kpool *pool)
{
	if (kpool_has(pool, KPOOL_FREEZABLE) &&
	    (freezing(current) || (current->flags & PF_SUSPEND_TASK)))
		return false;
	return !kpool_has(pool, KPOOL_ORDERED);
}

static bool kpool_request_at_rest(struct kpool *pool, const struct kpool_request *request)
{
	return kpool_task_at_rest(pool, request->task) ||
	       kpool_same_call(kpool_latest_call(request->task), request->ended);
}

/* Takes the task for kpool_call_here(). Its ticket lets flushes wait for it. */
static int kpool_run_in_caller(struct kpool *pool, struct kpool_request *request)
{
	struct kpool_task *task = request->task;

	if (!(request->flags & KPOOL_MAY_RUN) || request->depth >= KPOOL_NESTING_MAX ||
	    !kpool_callers_may_run(pool))
		return -EBUSY;
	if (!kpool_request_at_rest(pool, request))
		return -EBUSY;
	if (!kpool_enqueue(pool, task))
		return KPOOL_PENDING;
	/* Until the claim, another pool could start it. A claim is never undone. */
	if (!kpool_request_at_rest(pool, request))
		return KPOOL_QUEUED;

	kpool_release_room(pool);
	pool->aside++;
	pool->caller_ran++;
	kpool_watch_note_overflow(pool, kpool_name_of(pool, task->type));
	return KPOOL_RAN;
}

/* Skips what the free workers are about to take, however slow they are to start. */
static struct kpool_task *kpool_oldest_queued(struct kpool *pool)
{
	unsigned int spoken_for = pool->workers - pool->active;
	struct kpool_task *task;

	list_splice_tail_init(&pool->inbox, &pool->ready);
	list_for_each_entry(task, &pool->ready, node)
		if (!spoken_for--)
			return task;
	return NULL;
}

static int kpool_discard(struct kpool *pool, struct kpool_task *task, bool oldest)
{
	struct kpool_task *victim;

	if (!task->type->drop || kpool_drops_behind(pool))
		return -EBUSY;

	victim = oldest ? kpool_oldest_queued(pool) : NULL;
	if (!victim || !victim->type->drop)
		victim = task;
	if (!kpool_enqueue(pool, task))
		return KPOOL_PENDING;

	kpool_watch_note_overflow(pool, kpool_name_of(pool, victim->type));
	kpool_doom(pool, victim, -EBUSY);
	return victim == task ? KPOOL_DISCARDED : KPOOL_QUEUED;
}

static int kpool_block(struct kpool *pool, struct kpool_request *request)
{
	if (!(request->flags & KPOOL_MAY_SLEEP))
		return -EBUSY;
	if (request->depth)
		return -EDEADLK;

	request->result = KPOOL_BLOCKED;
	request->timeout_ms = pool->config.block_timeout_ms;
	init_completion(&request->judged);
	list_add_tail(&request->node, &pool->blocked);

	/* The pool can be destroyed just as the wait times out. */
	if (!request->has_ref)
		kref_get(&pool->ref);
	request->has_ref = true;
	return KPOOL_BLOCKED;
}

static void kpool_unblock(struct kpool *pool, struct kpool_request *request, int result)
{
	list_del(&request->node);
	request->result = kpool_count_result(pool, request->task, result);
	complete(&request->judged);
}

/* Whoever makes room submits for them, so no later submit can take it first. */
void __kpool_admit_blocked(struct kpool *pool)
{
	struct kpool_request *request, *next;
	int result;

	list_for_each_entry_safe(request, next, &pool->blocked, node) {
		result = kpool_admit(pool, request->task, false);
		if (result == -EBUSY)
			break;
		kpool_unblock(pool, request, result);
	}
}

/* Lets a new policy or time-out reach the submitters that the old one blocked. */
void kpool_rejudge_blocked(struct kpool *pool)
{
	struct kpool_request *request, *next;

	kpool_assert_locked(pool);

	list_for_each_entry_safe(request, next, &pool->blocked, node)
		if (!(request->flags & KPOOL_NOFAIL))
			kpool_unblock(pool, request, KPOOL_AGAIN);
}

static unsigned long kpool_jiffies_left(const struct kpool_request *request)
{
	unsigned long waited = jiffies - request->since;
	unsigned long limit;

	if (!request->timeout_ms)
		return MAX_SCHEDULE_TIMEOUT;

	/* One more, for the part of a jiffy that was gone at the start. */
	limit = min_t(unsigned long, msecs_to_jiffies(request->timeout_ms), MAX_JIFFY_OFFSET) + 1;
	return limit - min(limit, waited);
}

static int kpool_wait_for_room(struct kpool *pool, struct kpool_request *request)
{
	unsigned long flags;
	long left = 1;

	if (request->flags & KPOOL_NOFAIL)
		wait_for_completion(&request->judged);
	else
		left = wait_for_completion_interruptible_timeout(&request->judged,
								 kpool_jiffies_left(request));
	if (left <= 0) {
		flags = kpool_lock(pool);
		if (request->result == KPOOL_BLOCKED)
			kpool_unblock(pool, request, left ? -EINTR : -ETIMEDOUT);
		kpool_commit(pool, flags);
	}
	return request->result;
}

static int kpool_overflow(struct kpool *pool, struct kpool_request *request)
{
	enum kpool_policy policy = pool->config.reject_policy;

	if (!request->saturated) {
		request->saturated = true;
		request->since = jiffies;
		pool->saturated++;
	}

	if (request->flags & KPOOL_NOFAIL) {
		if ((request->flags & KPOOL_MAY_SLEEP) && !request->depth)
			return kpool_block(pool, request);
		return kpool_enqueue(pool, request->task) ? KPOOL_QUEUED : KPOOL_PENDING;
	}

	if (policy == KPOOL_POLICY_CUSTOM) {
		if (!request->asked)
			return KPOOL_ASK;
		policy = request->answer;
	}

	switch (policy) {
	case KPOOL_POLICY_CALLER_RUNS:
		return kpool_run_in_caller(pool, request);
	case KPOOL_POLICY_DISCARD:
	case KPOOL_POLICY_DISCARD_OLDEST:
		return kpool_discard(pool, request->task, policy == KPOOL_POLICY_DISCARD_OLDEST);
	case KPOOL_POLICY_BLOCK:
		return kpool_block(pool, request);
	default:
		return -EBUSY;
	}
}

static int kpool_judge(struct kpool *pool, struct kpool_request *request)
{
	struct kpool_call latest = kpool_latest_call(request->task);
	bool lent = (request->flags & KPOOL_MAY_RUN) && kpool_has(pool, KPOOL_FREEZABLE) &&
		    (current->flags & PF_NOFREEZE);
	unsigned long flags;
	int result;

	/* Another pool cannot be asked from under this one's locks. */
	if ((request->flags & KPOOL_MAY_RUN) && latest.pool_id != pool->id &&
	    kpool_call_ended(latest, 0))
		request->ended = latest;

	if (lent)
		kpool_freezer_enter();
	flags = kpool_lock(pool);
	request->depth = kpool_callback_depth(pool);
	result = kpool_admit(pool, request->task, request->depth);
	if (result == -EBUSY)
		result = kpool_overflow(pool, request);
	kpool_count_result(pool, request->task, result);
	if (result == KPOOL_RAN)
		flags = kpool_call_here(pool, request->task, 0, flags);
	kpool_commit(pool, flags);
	if (lent)
		kpool_freezer_leave();
	return result;
}

int kpool_submit_slow(struct kpool *pool, struct kpool_task *task, unsigned int flags)
{
	struct kpool_request request = { .task = task, .flags = flags };
	int result;

	do {
		result = kpool_judge(pool, &request);
		if (result == KPOOL_BLOCKED) {
			result = kpool_wait_for_room(pool, &request);
		} else if (result == KPOOL_ASK) {
			request.answer = pool->initial.reject(pool, task, flags);
			request.asked = true;
			result = KPOOL_AGAIN;
		}
	} while (result == KPOOL_AGAIN);

	if (request.has_ref)
		kpool_unref(pool);
	return result;
}
