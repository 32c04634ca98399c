// SPDX-License-Identifier: GPL-2.0
/* Calls that may block, each made from a thread of its own so that a case can watch. */
#include <linux/irq_work.h>
#include <linux/kthread.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>

#include "test.h"

static int call_main(void *arg)
{
	struct call *call = arg;

	allow_signal(SIGUSR1);
	allow_signal(SIGKILL);
	call->result = call->fn(call);
	complete(&call->done);
	return 0;
}

static void end_call(void *arg)
{
	struct call *call = arg;

	/* kthread_stop() alone would skip a call that has not begun. */
	wait_for_completion(&call->done);
	kthread_stop(call->thread);
	put_task_struct(call->thread);
}

struct call *start_call(int (*fn)(struct call *call), void *arg, unsigned int flags)
{
	struct call *call = case_alloc(sizeof(*call));

	call->fn = fn;
	call->arg = arg;
	call->flags = flags;
	init_completion(&call->done);
	call->thread = kthread_create(call_main, call, "test_call");
	CHECK(!IS_ERR(call->thread));
	get_task_struct(call->thread);
	defer(end_call, call);
	wake_up_process(call->thread);
	return call;
}

struct irq_call {
	struct irq_work work;
	struct call call;
};

static void irq_call_main(struct irq_work *work)
{
	struct call *call = &container_of(work, struct irq_call, work)->call;

	require(in_hardirq(), HERE, "not in a hard interrupt");
	call->result = call->fn(call);
	complete(&call->done);
}

int in_hard_irq(int (*fn)(struct call *call), void *arg)
{
	struct irq_call *irq = case_alloc(sizeof(*irq));

	irq->work = IRQ_WORK_INIT_HARD(irq_call_main);
	irq->call.fn = fn;
	irq->call.arg = arg;
	init_completion(&irq->call.done);
	irq_work_queue(&irq->work);
	irq_work_sync(&irq->work);
	return result_of(&irq->call);
}

int call_submit(struct call *call)
{
	return submit(call->arg, call->flags);
}

int call_cancel(struct call *call)
{
	return cancel(call->arg);
}

struct call *start_submit(struct job *job, unsigned int flags)
{
	return start_call(call_submit, job, flags);
}

static int call_cancel_sync(struct call *call)
{
	return cancel_sync(call->arg);
}

struct call *start_cancel_sync(struct job *job)
{
	return start_call(call_cancel_sync, job, 0);
}

static int call_flush(struct call *call)
{
	kpool_flush(call->arg);
	return 0;
}

struct call *start_flush(struct kpool *pool)
{
	return start_call(call_flush, pool, 0);
}

static int call_destroy(struct call *call)
{
	kpool_destroy(call->arg);
	return 0;
}

struct call *start_destroy(struct kpool *pool)
{
	cancel_deferred(pool);
	return start_call(call_destroy, pool, 0);
}

struct call *blocked_submit(struct job *job, unsigned int flags)
{
	u64 saturated = figures(job->pool).saturated;
	struct call *call = start_submit(job, KPOOL_MAY_SLEEP | flags);

	AWAIT(figures(job->pool).saturated > saturated);
	CHECK(blocks(call));
	return call;
}

bool blocks(struct call *call)
{
	AWAIT(all_quiet());
	return !completion_done(&call->done);
}

int result_of(struct call *call)
{
	AWAIT(completion_done(&call->done));
	return call->result;
}

void interrupt(struct call *call)
{
	CHECK_EQ(send_sig(SIGUSR1, call->thread, 1), 0);
}

void kill_call(struct call *call)
{
	CHECK_EQ(send_sig(SIGKILL, call->thread, 1), 0);
}
