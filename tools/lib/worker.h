/* SPDX-License-Identifier: GPL-2.0 */
/* What each worker thread is doing. */
#ifndef KPOOL_LIB_WORKER_H
#define KPOOL_LIB_WORKER_H

#include "pool.h"

/* @task and @module are any bytes, and empty for an idle worker. */
struct kpool_worker {
	uint32_t number;
	uint32_t pid;		/* 0 outside the initial PID namespace */
	enum kpool_worker_state state;
	char task[KPOOL_TASK_NAME_MAX + 1];
	char module[KPOOL_MODULE_SIZE];
	uint64_t time_ns;	/* in that task, or idle */
};

/*
 * Returns the number of workers, in an array that the caller frees. The one
 * longest in its task is first, and the idle ones are last.
 */
int kpool_worker_list(struct kpool_client *client, const char *pool,
		      struct kpool_worker **workers);

#endif
