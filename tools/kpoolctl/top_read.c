// SPDX-License-Identifier: GPL-2.0
/* The last two readings of top, and when the next is due. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "clock.h"
#include "top.h"

static void forget(struct reading *reading)
{
	free(reading->pools);
	free(reading->tasks.tasks);
	*reading = (struct reading){};
}

void top_forget(struct top *top)
{
	forget(&top->before);
	forget(&top->now);
}

static int read_pools(struct top *top, struct kpool_pool **pools)
{
	if (!top->only)
		return kpool_pool_list(top->client, pools);
	*pools = need_memory(malloc(sizeof(**pools)));
	return kpool_pool_get(top->client, top->only, *pools) ?: 1;
}

static int take_reading(struct top *top, struct reading *reading)
{
	int count = read_pools(top, &reading->pools);
	int err = count < 0 ? count : kpool_task_read(top->client, top->only, &reading->tasks);

	if (err)
		forget(reading);
	else
		reading->count = count;
	return err == -ENOENT && top->only ? 0 : err;
}

/* Keeps the beat, but never catches up after a slow frame or a Ctrl-Z. */
static void schedule(struct top *top, uint64_t start_ns)
{
	if (!top->due_ns || start_ns > top->due_ns + top->interval_ns / 2)
		top->due_ns = start_ns;
	top->due_ns += top->interval_ns;
}

/* A failure leaves nothing to compare with: a module loaded anew reuses its serials. */
int top_read(struct top *top)
{
	int err;

	schedule(top, kpool_now_ns());
	top->time = time(NULL);
	forget(&top->before);
	top->before = top->now;
	top->now = (struct reading){};
	err = take_reading(top, &top->now);
	top->error = err ? top->client->error : (struct kpool_error){};
	return err;
}

static int compare_name(const void *name, const void *pool)
{
	return strverscmp(name, ((const struct kpool_pool *)pool)->name);
}

const struct kpool_pool *top_find(const struct reading *reading, const char *name)
{
	if (!reading->count)
		return NULL;
	return bsearch(name, reading->pools, reading->count, sizeof(*reading->pools), compare_name);
}
