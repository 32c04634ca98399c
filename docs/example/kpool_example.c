// SPDX-License-Identifier: GPL-2.0
/*
 * A small kpool client. When loaded, it counts primes in slices on a pool of its
 * own. The pool stays in /sys/class/kpool/primes until the module is unloaded.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/atomic.h>
#include <linux/module.h>
#include <linux/slab.h>

#include <kpool.h>

#define LIMIT		100000
#define SLICE_SIZE	1000

struct slice {
	struct kpool_task task;
	unsigned int start;
};

static struct kpool *pool;
static atomic_t primes;

static bool is_prime(unsigned int n)
{
	unsigned int divisor;

	for (divisor = 2; divisor * divisor <= n; divisor++)
		if (n % divisor == 0)
			return false;
	return n > 1;
}

static void slice_run(struct kpool_task *task)
{
	struct slice *slice = container_of(task, struct slice, task);
	unsigned int n, found = 0;

	for (n = slice->start; n < slice->start + SLICE_SIZE; n++)
		found += is_prime(n);
	atomic_add(found, &primes);

	/* The pool is done with a task once its callback has started. */
	kfree(slice);
}

/* A lost slice would spoil the count, so there is no drop callback. */
DEFINE_KPOOL_TASK_TYPE(slice_type, "slice", slice_run, NULL);

static int submit_slice(unsigned int start)
{
	struct slice *slice = kmalloc(sizeof(*slice), GFP_KERNEL);

	if (!slice)
		return -ENOMEM;
	slice->start = start;
	kpool_task_init(&slice->task, &slice_type);

	/*
	 * No lock is held here, so waiting and running the task are both fine.
	 * An operator may change the policy at any time, and so a refusal needs
	 * an answer as well. The slice is then still ours.
	 */
	if (kpool_submit(pool, &slice->task, KPOOL_MAY_SLEEP | KPOOL_MAY_RUN) < 0)
		slice_run(&slice->task);
	return 0;
}

static int __init example_init(void)
{
	struct kpool_config config;
	unsigned int start;
	int err;

	kpool_config_init(&config);
	config.max_workers = 4;
	config.queue_capacity = 8;
	config.reject_policy = KPOOL_POLICY_CALLER_RUNS;
	pool = kpool_create("primes", &config);
	if (IS_ERR(pool))
		return PTR_ERR(pool);

	for (start = 0; start < LIMIT; start += SLICE_SIZE) {
		err = submit_slice(start);
		if (err) {
			kpool_destroy(pool);
			return err;
		}
	}

	kpool_flush(pool);
	pr_info("%d primes below %d\n", atomic_read(&primes), LIMIT);
	return 0;
}
module_init(example_init);

static void __exit example_exit(void)
{
	kpool_destroy(pool);
}
module_exit(example_exit);

MODULE_DESCRIPTION("An example client of kpool");
MODULE_LICENSE("GPL");
