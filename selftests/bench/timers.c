// SPDX-License-Identifier: GPL-2.0
/* Time-outs that never fire: a batch of delayed tasks is armed, and then cancelled. */
#include <linux/hash.h>
#include <linux/slab.h>

#include "bench.h"

static union timeout {
	struct kpool_timed timed;
	struct delayed_work dwork;
} *timeouts;

static void timed_run(struct kpool_timed *timed)
{
}

DEFINE_KPOOL_TIMED_TYPE(timed_type, "bench", timed_run, NULL);

static void dwork_run(struct work_struct *work)
{
}

/* From a minute up, in no order. */
static unsigned long delay_of(unsigned int i)
{
	return 60 * HZ + hash_32(i, 16);
}

static int timers_open(const struct bench_shape *shape)
{
	unsigned int i;

	timeouts = kvcalloc(shape->batch, sizeof(*timeouts), GFP_KERNEL | __GFP_NOWARN);
	if (!timeouts)
		return -ENOMEM;

	for (i = 0; i < shape->batch; i++) {
		if (bench_pool)
			kpool_timed_init(&timeouts[i].timed, bench_pool, &timed_type);
		else
			INIT_DELAYED_WORK(&timeouts[i].dwork, dwork_run);
	}
	return 0;
}

static bool timers_batch(unsigned int count)
{
	unsigned int i, cancelled = 0;

	for (i = 0; i < count; i++) {
		if (bench_pool)
			kpool_schedule(&timeouts[i].timed, delay_of(i));
		else
			queue_delayed_work(bench_wq, &timeouts[i].dwork, delay_of(i));
	}
	for (i = 0; i < count; i++)
		cancelled += bench_pool ? kpool_timed_cancel(&timeouts[i].timed) :
					  cancel_delayed_work(&timeouts[i].dwork);
	return cancelled == count;
}

static void timers_close(void)
{
	kvfree(timeouts);
}

const struct bench_scheme bench_timers = { "timers", timers_open, timers_batch, timers_close };
