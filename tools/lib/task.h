/* SPDX-License-Identifier: GPL-2.0 */
/* The figures of each task name. */
#ifndef KPOOL_LIB_TASK_H
#define KPOOL_LIB_TASK_H

#include "histogram.h"
#include "pool.h"

/* @name and @module are any bytes. */
struct kpool_task_figures {
	char pool[KPOOL_NAME_MAX + 1];
	char name[KPOOL_TASK_NAME_MAX + 1];
	char module[KPOOL_MODULE_SIZE];
	uint64_t count, rejected, dropped;
	struct kpool_histogram wait, run;
};

/* Which names tell one entry from another. The other names are left empty. */
enum kpool_task_keys {
	KPOOL_BY_POOL = 1,
	KPOOL_BY_NAME = 2,
	KPOOL_BY_MODULE = 4,
	KPOOL_BY_ALL = KPOOL_BY_POOL | KPOOL_BY_NAME | KPOOL_BY_MODULE,
};

/*
 * Reads @pool, or every pool if that is NULL, and sums what has the same @keys.
 * Returns the number of entries, sorted in an array that the caller frees.
 */
int kpool_task_list(struct kpool_client *client, const char *pool, enum kpool_task_keys keys,
		    struct kpool_task_figures **tasks);

#endif
