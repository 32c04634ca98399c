// SPDX-License-Identifier: GPL-2.0
/* A fan-out: a few tasks with a result each, set up, submitted and waited for. */
#include <linux/completion.h>

#include "bench.h"

#define FAN_OUT_MAX	64

static struct branch {
	union {
		struct kpool_future future;
		struct {
			struct work_struct work;
			struct completion done;
			int result;
		};
	};
} ____cacheline_aligned branches[FAN_OUT_MAX];

static int future_call(struct kpool_future *future)
{
	return 1;
}

DEFINE_KPOOL_FUTURE_TYPE(future_type, "bench", future_call, false);

static unsigned int fan_out_futures(unsigned int count)
{
	struct kpool_group group;
	unsigned int i, sum = 0;

	kpool_group_init(&group);
	for (i = 0; i < count; i++) {
		kpool_future_init(&branches[i].future, &future_type);
		kpool_group_add(&group, &branches[i].future);
		kpool_future_submit(bench_pool, &branches[i].future, 0);
	}
	kpool_group_wait(&group);
	for (i = 0; i < count; i++)
		sum += kpool_future_result(&branches[i].future);
	return sum;
}

static void work_call(struct work_struct *work)
{
	struct branch *branch = container_of(work, struct branch, work);

	branch->result = 1;
	complete(&branch->done);
}

static unsigned int fan_out_works(unsigned int count)
{
	unsigned int i, sum = 0;

	for (i = 0; i < count; i++) {
		INIT_WORK(&branches[i].work, work_call);
		init_completion(&branches[i].done);
		branches[i].result = 0;
		queue_work(bench_wq, &branches[i].work);
	}
	/* Newest first, so that it mostly sleeps only once. */
	while (i--) {
		wait_for_completion(&branches[i].done);
		sum += branches[i].result;
	}
	return sum;
}

static int futures_open(const struct bench_shape *shape)
{
	return shape->batch <= FAN_OUT_MAX ? 0 : -E2BIG;
}

static bool futures_batch(unsigned int count)
{
	return (bench_pool ? fan_out_futures(count) : fan_out_works(count)) == count;
}

const struct bench_scheme bench_futures = { "futures", futures_open, futures_batch };
