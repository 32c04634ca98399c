/* SPDX-License-Identifier: GPL-2.0 */
/* When an alarm fires, is announced and clears. */
#ifndef _KPOOL_ALARM_H
#define _KPOOL_ALARM_H

#include "pool.h"

extern const char *const kpool_alarm_words[];

void kpool_watcher_work(struct work_struct *work);
void kpool_alarms_clear(struct kpool *pool);
unsigned int kpool_alarm_threshold(const struct kpool *pool, enum kpool_alarm_kind kind);
u32 kpool_alarms_firing(const struct kpool *pool);

#endif /* _KPOOL_ALARM_H */
