/* SPDX-License-Identifier: GPL-2.0 */
/* Admission: whether a pool takes a task. */
#ifndef _KPOOL_SUBMIT_H
#define _KPOOL_SUBMIT_H

#include "pool.h"

int kpool_admit(struct kpool *pool, struct kpool_task *task, bool own);
bool kpool_enqueue(struct kpool *pool, struct kpool_task *task);

#endif /* _KPOOL_SUBMIT_H */
