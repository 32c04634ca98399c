/* SPDX-License-Identifier: GPL-2.0 */
/* How alarms leave the pools. The pool's mutex is held. */
#ifndef _KPOOL_NOTIFY_H
#define _KPOOL_NOTIFY_H

#include "pool.h"

/* The set of alarms that fire has changed, silence or not. */
void kpool_notify_alarms_file(struct kpool *pool);
/* A notice: this alarm fires, or has cleared. */
void kpool_notify_alarm(struct kpool *pool, enum kpool_alarm_kind kind);

#endif /* _KPOOL_NOTIFY_H */
