// SPDX-License-Identifier: GPL-2.0
/* What kpool's threads do while there is nothing to do. */
#include <linux/delay.h>
#include <linux/sched/signal.h>
#include <linux/string.h>

#include "bench.h"

/* For the last worker to stop looking for tasks. */
#define SETTLE_MS	100

struct activity {
	s64 threads, switches, cpu_ns;
};

/* The prefix takes in the module's own threads as well as the workers. */
static struct activity read_activity(void)
{
	struct activity sum = {};
	struct task_struct *task;

	rcu_read_lock();
	for_each_process(task) {
		if (!(task->flags & PF_KTHREAD) || !str_has_prefix(task->comm, "kpool"))
			continue;
		sum.threads++;
		sum.switches += READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw);
		sum.cpu_ns += READ_ONCE(task->se.sum_exec_runtime);
	}
	rcu_read_unlock();
	return sum;
}

int bench_idle(unsigned int ms)
{
	struct activity before, after;

	msleep(SETTLE_MS);
	before = read_activity();
	msleep(ms);
	after = read_activity();

	bench_report("threads", after.threads);
	bench_report("switches", after.switches - before.switches);
	bench_report("idle_cpu_ns", after.cpu_ns - before.cpu_ns);
	/* Watching no thread must not pass for perfect rest. */
	return after.threads ? 0 : -ESRCH;
}
