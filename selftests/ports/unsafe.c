// SPDX-License-Identifier: GPL-2.0
/* What the semantic patch must not convert is marked. This is never built. */

#include <linux/workqueue.h>

#include "unsafe.h"

static void run(struct work_struct *work)
{
	WARN_ON(current_work() != work); /* left */
}

static DECLARE_WORK(declared, run); /* left */

void start(struct unsafe *dev, unsigned int flags, void (*callback)(struct work_struct *))
{
	INIT_DELAYED_WORK(&dev->early, run); /* left */
	dev->queue = alloc_workqueue("queue", 0, 0);
	dev->other = alloc_workqueue("other", flags, 0); /* left */
	dev->other = alloc_workqueue("other", WQ_BH, 0); /* left */
	INIT_DELAYED_WORK(&dev->system, run); /* left */
	INIT_WORK(&dev->once, callback); /* left */
	INIT_WORK(&dev->hops, run);
}

void submit(struct unsafe *dev, struct workqueue_struct *queue)
{
	queue_work(dev->queue, &dev->once);
	queue_work(dev->queue, &dev->hops);
	queue_work(dev->other, &dev->hops);
	queue_work(dev->queue, &dev->pinned);
	queue_work(queue, &dev->lent);
	queue_work_on(0, dev->other, &dev->pinned); /* left */
	queue_delayed_work(dev->queue, &dev->early, HZ);
	queue_delayed_work(system_wq, &dev->system, HZ); /* left */
	schedule_work(&declared); /* left */
}

void renew(struct unsafe *dev)
{
	INIT_WORK(&dev->again, run);
	queue_work(dev->queue, &dev->again);
}

bool stop(struct unsafe *dev, struct work_struct *any)
{
	cancel_work_sync(&dev->once);
	cancel_work_sync(&dev->hops); /* left */
	cancel_work_sync(&dev->pinned); /* left */
	cancel_work_sync(&dev->lent); /* left */
	cancel_work_sync(any); /* left */
	disable_work_sync(&dev->once); /* left */
	drain_workqueue(dev->queue); /* left */
	return flush_work(&dev->once); /* left */
}

void release(struct unsafe *dev)
{
	destroy_workqueue(dev->queue);
	cancel_work_sync(&dev->once); /* left */
	cancel_delayed_work_sync(&dev->early); /* left */
}
