// SPDX-License-Identifier: GPL-2.0
/* Where threads wait for a future or a group, each for a condition of its own. */

#include <linux/sched/signal.h>

#include "latch.h"

/* On its thread's stack. Not a completion, so that a group wakes it only once. */
struct kpool_sleeper {
	struct list_head node;
	struct task_struct *thread;
	kpool_ready_t *ready;
	const void *subject;
};

void kpool_latch_init(struct kpool_latch *latch)
{
	raw_spin_lock_init(&latch->lock);
	INIT_LIST_HEAD(&latch->sleepers);
}

bool kpool_latch_wait(struct kpool_latch *latch, kpool_ready_t *ready, const void *subject,
		      unsigned int state, unsigned long timeout)
{
	struct kpool_sleeper sleeper = { .thread = current, .ready = ready, .subject = subject };
	long left = min_t(unsigned long, timeout, MAX_SCHEDULE_TIMEOUT);
	bool done;

	might_sleep();

	raw_spin_lock_irq(&latch->lock);
	while (!(done = ready(subject)) && left && !signal_pending_state(state, current)) {
		list_add(&sleeper.node, &latch->sleepers);
		__set_current_state(state);
		raw_spin_unlock_irq(&latch->lock);
		left = schedule_timeout(left);
		raw_spin_lock_irq(&latch->lock);
		list_del(&sleeper.node);
	}
	raw_spin_unlock_irq(&latch->lock);
	return done;
}

void kpool_latch_wake(struct kpool_latch *latch)
{
	struct kpool_sleeper *sleeper;

	lockdep_assert_held(&latch->lock);

	list_for_each_entry(sleeper, &latch->sleepers, node)
		if (sleeper->ready(sleeper->subject))
			wake_up_process(sleeper->thread);
}
