/* SPDX-License-Identifier: GPL-2.0 */
/* Private to the listener: it tells what is news, and remembers what it has told. */
#ifndef KPOOL_LIB_TOLD_H
#define KPOOL_LIB_TOLD_H

#include "listen.h"

/* A notice. The settings that are no news are taken out of @record. */
int kpool_told_alarm(struct kpool_listener *listener, const struct kpool_alarm *alarm);
int kpool_told_record(struct kpool_listener *listener, struct kpool_record *record);

/* Both read the present state. The first tells the alarms, the second all that differs. */
int kpool_told_start(struct kpool_listener *listener);
int kpool_told_catch_up(struct kpool_listener *listener);

#endif
