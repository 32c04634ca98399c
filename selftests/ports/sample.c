// SPDX-License-Identifier: GPL-2.0
/*
 * A workqueue client, for the rules that the real drivers do not need. It is built
 * as it is and again after the move to kpool. Loading it runs the case named by
 * its parameter, and a check that fails warns.
 */

#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/workqueue.h>

#define LATER		(3600 * HZ)
#define STEPS		32
#define SLEEPERS	40

struct step {
	struct work_struct work;
	int number;
};

struct sample {
	struct workqueue_struct *ordered;
	struct workqueue_struct *wide;

	/* Holds up the ordered queue from @held until @open. */
	struct work_struct gate;
	struct completion held;
	struct completion open;

	struct work_struct slow;
	struct delayed_work tick;
	struct delayed_work poll;
	struct completion polled;
	int runs;
};

static struct sample the_sample;
static struct workqueue_struct *single, *urgent, *narrow;
static struct step steps[STEPS];
static int steps_done;

static char *run = "";
module_param(run, charp, 0);

static void gate_run(struct work_struct *work)
{
	struct sample *s = container_of(work, struct sample, gate);

	complete(&s->held);
	wait_for_completion(&s->open);
}

static void close_gate(struct sample *s)
{
	queue_work(s->ordered, &s->gate);
	wait_for_completion(&s->held);
}

/* A wait that returned too soon would see the old count. */
static void slow_run(struct work_struct *work)
{
	struct sample *s = container_of(work, struct sample, slow);

	complete(&s->held);
	msleep(50);
	s->runs++;
}

static void tick_run(struct work_struct *work)
{
	struct sample *s = container_of(work, struct sample, tick.work);

	complete(&s->held);
	msleep(50);
	s->runs++;
}

static void poll_run(struct work_struct *work);

static void step_run(struct work_struct *work)
{
	struct step *step = container_of(work, struct step, work);

	usleep_range(100 * (STEPS - step->number), 100 * STEPS + 1);
	WARN_ON(step->number != steps_done++);
}

static void case_order(struct sample *s)
{
	int i;

	for (i = 0; i < STEPS; i++) {
		struct step *step = &steps[i];

		step->number = i;
		INIT_WORK(&step->work, step_run);
		queue_work(single, &step->work);
	}
	flush_workqueue(single);
	WARN_ON(steps_done != STEPS);
}

static void case_pending(struct sample *s)
{
	bool queued;

	close_gate(s);
	WARN_ON(work_pending(&s->slow));
	queued = queue_work(s->ordered, &s->slow);
	WARN_ON(!queued || !work_pending(&s->slow));
	if (queue_work(s->ordered, &s->slow))
		WARN_ON(1);
	complete(&s->open);
	flush_workqueue(s->ordered);
	WARN_ON(s->runs != 1 || work_pending(&s->slow));
}

static void case_cancel(struct sample *s)
{
	close_gate(s);
	WARN_ON(!queue_work(s->ordered, &s->slow));
	WARN_ON(!cancel_work(&s->slow));
	WARN_ON(!queue_work(s->ordered, &s->slow));
	WARN_ON(!cancel_work_sync(&s->slow));
	complete(&s->open);

	queue_work(s->ordered, &s->slow);
	wait_for_completion(&s->held);
	WARN_ON(cancel_work_sync(&s->slow));
	WARN_ON(s->runs != 1);
}

/* The gate stays shut, so a flush of the whole queue would never end. */
static void case_flush_one(struct sample *s)
{
	flush_work(&s->slow);
	queue_work(s->ordered, &s->slow);
	wait_for_completion(&s->held);
	queue_work(s->ordered, &s->slow);
	queue_work(s->ordered, &s->gate);
	flush_work(&s->slow);
	WARN_ON(s->runs != 2);
	complete(&s->open);
}

static void case_delayed(struct sample *s)
{
	unsigned long start;

	WARN_ON(!queue_delayed_work(s->wide, &s->tick, LATER));
	WARN_ON(queue_delayed_work(s->wide, &s->tick, 0));
	WARN_ON(!delayed_work_pending(&s->tick));
	WARN_ON(!cancel_delayed_work(&s->tick));
	WARN_ON(delayed_work_pending(&s->tick));

	WARN_ON(mod_delayed_work(s->wide, &s->tick, LATER));
	start = jiffies;
	WARN_ON(!mod_delayed_work(s->wide, &s->tick, 5));
	wait_for_completion(&s->held);
	WARN_ON(time_before(jiffies, start + 5));
	WARN_ON(cancel_delayed_work_sync(&s->tick));
	WARN_ON(s->runs != 1);
}

static void case_flush_delayed(struct sample *s)
{
	flush_delayed_work(&s->tick);
	queue_delayed_work(s->wide, &s->tick, LATER);
	flush_workqueue(s->wide);
	WARN_ON(s->runs);
	flush_delayed_work(&s->tick);
	WARN_ON(s->runs != 1);
}

static void poll_run(struct work_struct *work)
{
	struct delayed_work *poll = to_delayed_work(work);
	struct sample *s = container_of(poll, struct sample, poll);

	if (++s->runs == 3)
		complete(&s->polled);
	queue_delayed_work(s->wide, &s->poll, 1);
}

static void case_rearm(struct sample *s)
{
	mod_delayed_work(s->wide, &s->poll, 0);
	wait_for_completion(&s->polled);
	cancel_delayed_work_sync(&s->poll);
	WARN_ON(delayed_work_pending(&s->poll));
}

struct sleeper {
	struct work_struct nap;
	struct sample *sample;
};

static void sleeper_run(struct work_struct *work)
{
	struct sleeper *sleeper = container_of(work, struct sleeper, nap);

	WARN_ON(task_nice(current) != MIN_NICE);
	complete(&sleeper->sample->held);
	wait_for_completion(&sleeper->sample->open);
}

/* More than a pool has workers by default, and all asleep at once. */
static void case_sleepers(struct sample *s)
{
	static struct sleeper sleepers[SLEEPERS];
	struct sleeper *sleeper;
	int i;

	for (sleeper = sleepers; sleeper < sleepers + SLEEPERS; sleeper++) {
		sleeper->sample = s;
		INIT_WORK(&sleeper->nap, sleeper_run);
		queue_work(urgent, &sleeper->nap);
	}
	for (i = 0; i < SLEEPERS; i++)
		wait_for_completion(&s->held);
	complete_all(&s->open);
}

static const struct {
	const char *name;
	void (*run)(struct sample *s);
} cases[] = {
	{ "order", case_order },
	{ "pending", case_pending },
	{ "cancel", case_cancel },
	{ "flush_one", case_flush_one },
	{ "delayed", case_delayed },
	{ "flush_delayed", case_flush_delayed },
	{ "rearm", case_rearm },
	{ "sleepers", case_sleepers },
};

static void sample_free(struct sample *s)
{
	if (s->ordered)
		destroy_workqueue(s->ordered);
	if (s->wide)
		destroy_workqueue(s->wide);
	if (single)
		destroy_workqueue(single);
	if (urgent)
		destroy_workqueue(urgent);
	if (narrow)
		destroy_workqueue(narrow);
}

static int sample_set_up(struct sample *s)
{
	s->ordered = alloc_ordered_workqueue("sample/%s", WQ_FREEZABLE, "ordered");
	s->wide = alloc_workqueue("sample", WQ_UNBOUND, 3);
	narrow = alloc_workqueue("sample", WQ_MEM_RECLAIM | WQ_CPU_INTENSIVE, 2);
	urgent = alloc_workqueue("sample %d", WQ_HIGHPRI, 0, 7);
	single = create_singlethread_workqueue("a name that is longer than any pool's name can be");
	if (!s->ordered || !s->wide || !narrow || !urgent || !single)
		return -ENOMEM;

	init_completion(&s->held);
	init_completion(&s->open);
	init_completion(&s->polled);
	INIT_WORK(&s->gate, gate_run);
	INIT_WORK(&s->slow, slow_run);
	INIT_DELAYED_WORK(&s->tick, tick_run);
	INIT_DELAYED_WORK(&s->poll, poll_run);
	return 0;
}

static int __init sample_init(void)
{
	int err = sample_set_up(&the_sample);
	int i;

	if (err) {
		sample_free(&the_sample);
		return err;
	}
	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		if (strcmp(run, cases[i].name))
			continue;
		cases[i].run(&the_sample);
		pr_info("sample: %s is over\n", run);
	}
	return 0;
}
module_init(sample_init);

static void __exit sample_exit(void)
{
	sample_free(&the_sample);
}
module_exit(sample_exit);

MODULE_DESCRIPTION("A workqueue client for testing the move to kpool");
MODULE_LICENSE("GPL");
