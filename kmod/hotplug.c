// SPDX-License-Identifier: GPL-2.0
/* Keeps the cpus setting true as CPUs come back online. */

#include <linux/cpuhotplug.h>

#include "hotplug.h"
#include "registry.h"
#include "threads.h"

static enum cpuhp_state kpool_hotplug_state;

static void kpool_restore_cpus(struct kpool *pool)
{
	mutex_lock(&pool->mutex);
	kpool_place_threads(pool);
	mutex_unlock(&pool->mutex);
}

static void kpool_hotplug_work(struct work_struct *work)
{
	kpool_visit_all(kpool_restore_cpus);
}

static DECLARE_WORK(kpool_hotplug, kpool_hotplug_work);

/*
 * The scheduler widens the affinity of a thread whose last CPU goes offline, and
 * never narrows it again. A work item keeps our mutexes out of the hotplug lock.
 */
static int kpool_cpu_online(unsigned int cpu)
{
	queue_work(kpool_chores_wq, &kpool_hotplug);
	return 0;
}

int __init kpool_hotplug_init(void)
{
	int ret = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "kpool:online",
					    kpool_cpu_online, NULL);

	if (ret < 0)
		return ret;
	kpool_hotplug_state = ret;
	return 0;
}

void kpool_hotplug_exit(void)
{
	cpuhp_remove_state_nocalls(kpool_hotplug_state);
	cancel_work_sync(&kpool_hotplug);
}
