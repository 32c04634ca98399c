/* SPDX-License-Identifier: GPL-2.0 */
/* The alarm-get request. kpool.yaml says what each field means. */
#ifndef KPOOL_LIB_ALARM_H
#define KPOOL_LIB_ALARM_H

#include "pool.h"

struct kpool_alarm {
	char pool[KPOOL_NAME_MAX + 1];
	enum kpool_alarm_kind kind;
	enum kpool_alarm_state state;
	uint64_t value, peak;
	uint32_t threshold;
	uint64_t time_ns;
	char task[KPOOL_TASK_NAME_MAX + 1];	/* empty if none is at fault */
	char module[KPOOL_MODULE_SIZE];
	uint32_t pid;
};

/* Returns the number of alarms that are true now, in an array that the caller frees. */
int kpool_alarm_list(struct kpool_client *client, struct kpool_alarm **alarms);

#endif
