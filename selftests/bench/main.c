// SPDX-License-Identifier: GPL-2.0
/*
 * Writing "KEY=VALUE..." to /sys/kernel/debug/kpool_bench takes a sample of that
 * shape, and reading the file gives its figures in the same form.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "bench.h"

#define NUMBER(field, most)	{ #field, offsetof(struct bench_shape, field), most }

static const struct {
	const char *key;
	size_t offset;
	unsigned int most;
} numbers[] = {
	NUMBER(producers, BENCH_PRODUCERS_MAX),
	NUMBER(tasks, KPOOL_QUEUE_MAX),
	NUMBER(batch, KPOOL_QUEUE_MAX),
	NUMBER(gap_us, USEC_PER_SEC),
	NUMBER(workers, 256),
	NUMBER(hold, 1),
	NUMBER(block, 1),
	NUMBER(bulk, 1),
	NUMBER(grow, KPOOL_WORKERS_MAX),
	NUMBER(idle_ms, 50000),
	NUMBER(pools, BENCH_POOLS_MAX),
	NUMBER(keep, BENCH_POOLS_MAX),
	NUMBER(clock, 1),
};

static const char * const bodies[] = {
	[BENCH_EMPTY] = "empty",
	[BENCH_COMPUTE] = "compute",
	[BENCH_SLEEP] = "sleep",
	[BENCH_CRUNCH] = "crunch",
	[BENCH_MIXED] = "mixed",
	[BENCH_FLIP] = "flip",
	[BENCH_STAMP] = "stamp",
};

static const struct bench_scheme *const schemes[] = { &bench_futures, &bench_timers };

static DEFINE_MUTEX(bench_mutex);
static struct dentry *bench_file;
static char figures[256];
static size_t figures_len;

void bench_report(const char *key, s64 value)
{
	lockdep_assert_held(&bench_mutex);
	figures_len += scnprintf(figures + figures_len, sizeof(figures) - figures_len,
				 "%s=%lld\n", key, value);
}

static bool parse_word(struct bench_shape *shape, const char *key, const char *value)
{
	int i;

	if (!strcmp(key, "peer")) {
		shape->peer = bench_peer_find(value);
		return shape->peer;
	}
	if (!strcmp(key, "scheme")) {
		for (i = 0; i < ARRAY_SIZE(schemes); i++)
			if (!strcmp(value, schemes[i]->name))
				shape->scheme = schemes[i];
		return shape->scheme;
	}
	if (!strcmp(key, "body")) {
		i = match_string(bodies, ARRAY_SIZE(bodies), value);
		shape->body = i;
		return i >= 0;
	}
	for (i = 0; i < ARRAY_SIZE(numbers); i++) {
		unsigned int *field = (void *)shape + numbers[i].offset;

		if (!strcmp(key, numbers[i].key))
			return !kstrtouint(value, 10, field) && *field <= numbers[i].most;
	}
	return false;
}

static int parse_shape(struct bench_shape *shape, char *text)
{
	char *value;

	*shape = (struct bench_shape){ .producers = 1, .tasks = 1 };
	while ((value = strsep(&text, "\n "))) {
		const char *key = strsep(&value, "=");

		if (*key && (!value || !parse_word(shape, key, value))) {
			pr_err("unknown key or bad value: %s=%s\n", key, value ?: "");
			return -EINVAL;
		}
	}
	if (!shape->peer || !shape->producers || !shape->tasks) {
		pr_err("a shape needs a peer, a producer and a task\n");
		return -EINVAL;
	}
	if (shape->hold &&
	    (shape->producers > 1 || !shape->workers || shape->peer->serial || shape->block)) {
		pr_err("hold needs one producer, a number of workers and room for the batch\n");
		return -EINVAL;
	}
	if ((shape->clock || shape->scheme || shape->body == BENCH_FLIP) && shape->producers > 1) {
		pr_err("clock, scheme and flip need one producer\n");
		return -EINVAL;
	}
	shape->batch = shape->batch ?: shape->tasks;
	return 0;
}

static ssize_t bench_write(struct file *file, const char __user *buf, size_t len, loff_t *pos)
{
	struct bench_shape shape;
	char *text;
	int err;

	if (len >= PAGE_SIZE)
		return -E2BIG;
	text = memdup_user_nul(buf, len);
	if (IS_ERR(text))
		return PTR_ERR(text);
	err = parse_shape(&shape, text);
	kfree(text);
	if (err)
		return err;

	mutex_lock(&bench_mutex);
	figures_len = 0;
	if (shape.keep)
		err = bench_keep_pools(shape.keep);
	else
		err = shape.pools ? bench_memory(shape.pools) : bench_load(&shape);
	mutex_unlock(&bench_mutex);
	return err ?: len;
}

static ssize_t bench_read(struct file *file, char __user *buf, size_t len, loff_t *pos)
{
	ssize_t ret;

	mutex_lock(&bench_mutex);
	ret = simple_read_from_buffer(buf, len, pos, figures, figures_len);
	mutex_unlock(&bench_mutex);
	return ret;
}

static const struct file_operations bench_fops = {
	.owner = THIS_MODULE,
	.read = bench_read,
	.write = bench_write,
};

static int __init bench_init(void)
{
	bench_calibrate();
	bench_file = debugfs_create_file(KBUILD_MODNAME, 0600, NULL, NULL, &bench_fops);
	return PTR_ERR_OR_ZERO(bench_file);
}
module_init(bench_init);

static void __exit bench_exit(void)
{
	debugfs_remove(bench_file);
	bench_keep_pools(0);
}
module_exit(bench_exit);

MODULE_DESCRIPTION("Compares kpool with workqueues and kthread_worker");
MODULE_LICENSE("GPL");
