// SPDX-License-Identifier: GPL-2.0
/* Where threads wait for a future or a group, each for a condition of its own. */

#include <linux/percpu.h>
#include <linux/sched/signal.h>
#include <linux/sched/stat.h>
#include <linux/timekeeping.h>

#include "latch.h"

#define KPOOL_POLL_NS		(20 * NSEC_PER_USEC)
#define KPOOL_POLL_SKIP_MAX	255U

/* Only a hint, so a thread that migrates between two accesses does no harm. */
static DEFINE_PER_CPU(unsigned int, kpool_polls_to_skip);
static DEFINE_PER_CPU(unsigned int, kpool_poll_penalty);

/* On its thread's stack. Not a completion, so that a group wakes it only once. */
struct kpool_sleeper {
	struct list_head node;
	struct task_struct *thread;
	kpool_ready_t *ready;
	const void *subject;
};

/*
 * Small tasks end sooner than a sleep and a wake-up would, so poll first if nothing
 * else wants the CPU. Each poll in vain doubles the waits that go without one.
 */
static void kpool_latch_poll(kpool_ready_t *ready, const void *subject)
{
	unsigned int skip = this_cpu_read(kpool_polls_to_skip);
	u64 until;

	if (skip) {
		this_cpu_write(kpool_polls_to_skip, skip - 1);
		return;
	}

	until = ktime_get_ns() + KPOOL_POLL_NS;
	/* The caller asks again under the lock. */
	while (!data_race(ready(subject))) {
		if (!single_task_running() || need_resched())
			return;
		if (ktime_get_ns() > until) {
			skip = min(2 * this_cpu_read(kpool_poll_penalty) + 1, KPOOL_POLL_SKIP_MAX);
			break;
		}
		cpu_relax();
	}
	this_cpu_write(kpool_poll_penalty, skip);
	this_cpu_write(kpool_polls_to_skip, skip);
}

bool kpool_latch_wait(struct kpool_latch *latch, kpool_ready_t *ready, const void *subject,
		      unsigned int state, unsigned long timeout)
{
	struct kpool_sleeper sleeper = { .thread = current, .ready = ready, .subject = subject };
	long left = min_t(unsigned long, timeout, MAX_SCHEDULE_TIMEOUT);
	bool done;

	might_sleep();

	/* Without the lock, only a hint. */
	if (left && !data_race(ready(subject)))
		kpool_latch_poll(ready, subject);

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
