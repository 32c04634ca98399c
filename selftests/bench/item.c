// SPDX-License-Identifier: GPL-2.0
/*
 * What a task does, and how its producer learns that it has ended.
 *
 * A shared count of finished tasks would cost more than the fastest peers do.
 * Instead each task counts its runs in its own state word, where a producer that
 * has to wait for it also leaves its number. Both use a fully ordered atomic, so
 * whichever comes second sees the other.
 */
#include <linux/bitfield.h>
#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/hash.h>
#include <linux/ktime.h>
#include <linux/sched.h>

#include "bench.h"

#define STATE_RUNS	GENMASK(15, 0)
#define STATE_WAITER	GENMASK(23, 16)	/* a producer's number, plus one */

#define COMPUTE_NS	4000
#define CRUNCH_FACTOR	25
#define SLEEP_US	1000

/* Changes only while no task is about to start. */
static enum bench_body body __read_mostly;
static unsigned int compute_steps __read_mostly;

/* Each slot is its producer's to write. load.c keeps the threads past their tasks. */
static struct task_struct *waiters[BENCH_PRODUCERS_MAX];

static DECLARE_COMPLETION(gate_reached);
static DECLARE_COMPLETION(gate_opened);

static noinline u32 compute(u32 x, unsigned int steps)
{
	while (steps--)
		x = __hash_32(x ^ (x >> 15)) + steps;
	return x;
}

/* A fixed amount of work, not a spin on the clock, which would count time preempted. */
void bench_calibrate(void)
{
	const unsigned int steps = 100000;
	u64 best = U64_MAX;
	u32 x = 1;
	int i;

	for (i = 0; i < 20; i++) {
		u64 start = ktime_get_ns();

		x = compute(x, steps);
		barrier_data(&x);
		best = min(best, ktime_get_ns() - start);
	}
	compute_steps = div64_u64((u64)steps * COMPUTE_NS, best ?: 1);
}

void bench_set_body(enum bench_body new_body)
{
	body = new_body;
}

static void item_finish(struct bench_item *item)
{
	unsigned int waiter = FIELD_GET(STATE_WAITER, atomic_inc_return(&item->state));

	if (waiter)
		wake_up_process(READ_ONCE(waiters[waiter - 1]));
}

static noinline void item_work(struct bench_item *item)
{
	switch (body) {
	case BENCH_EMPTY:
	case BENCH_FLIP:
		break;
	case BENCH_COMPUTE:
		item->ns = compute(item->ns, compute_steps);
		break;
	case BENCH_CRUNCH:
	case BENCH_MIXED:
		item->ns = compute(item->ns, CRUNCH_FACTOR * compute_steps);
		if (body == BENCH_CRUNCH)
			break;
		fallthrough;
	case BENCH_SLEEP:
		usleep_range(SLEEP_US, SLEEP_US);
		break;
	case BENCH_STAMP:
		item->ns = ktime_get_ns() - item->ns;
		break;
	case BENCH_GATE:
		complete(&gate_reached);
		wait_for_completion(&gate_opened);
		break;
	}
}

void bench_item_run(struct bench_item *item)
{
	if (body != BENCH_EMPTY)
		item_work(item);
	item_finish(item);
}

/* Stands in for a refused task, so that no one waits for it. */
void bench_item_abandon(struct bench_item *item)
{
	if (body == BENCH_GATE)
		complete(&gate_reached);
	item_finish(item);
}

static unsigned int item_runs(struct bench_item *item)
{
	return FIELD_GET(STATE_RUNS, atomic_read_acquire(&item->state));
}

void bench_item_await(struct bench_item *item, unsigned int producer)
{
	if (item_runs(item))
		return;

	WRITE_ONCE(waiters[producer], current);
	atomic_fetch_or(FIELD_PREP(STATE_WAITER, producer + 1), &item->state);
	for (;;) {
		set_current_state(TASK_UNINTERRUPTIBLE);
		if (item_runs(item))
			break;
		schedule();
	}
	__set_current_state(TASK_RUNNING);
}

bool bench_item_ran_once(struct bench_item *item)
{
	return item_runs(item) == 1;
}

/* The tasks that the gate last held must have ended. */
void bench_gate_close(void)
{
	reinit_completion(&gate_opened);
}

void bench_gate_await(unsigned int tasks)
{
	while (tasks--)
		wait_for_completion(&gate_reached);
}

void bench_gate_open(void)
{
	complete_all(&gate_opened);
}
