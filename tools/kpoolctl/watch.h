/* SPDX-License-Identifier: GPL-2.0 */
/* What top and advise share with the commands tasks and workers. */
#ifndef KPOOLCTL_WATCH_H
#define KPOOLCTL_WATCH_H

#include "kpoolctl.h"
#include "output.h"
#include "task.h"
#include "worker.h"

/* tasks.c */
json_t *task_json(const struct kpool_task_figures *task, enum kpool_task_keys keys);
/* Leaves *@ns alone if there is no --interval. */
int parse_interval(struct call *call, uint64_t *ns);

/* workers.c */
extern const struct column worker_columns[];
json_t *workers_json(const char *pool, const struct kpool_worker *workers, int count);

#endif
