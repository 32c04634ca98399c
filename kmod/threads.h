/* SPDX-License-Identifier: GPL-2.0 */
/* The threads behind a pool's workers: making, placing and joining them. */
#ifndef _KPOOL_THREADS_H
#define _KPOOL_THREADS_H

#include "pool.h"

int kpool_spawn(struct kpool *pool);
void kpool_spawner_work(struct work_struct *work);
void kpool_spawner_kick(struct kpool *pool);
void kpool_reaper_work(struct work_struct *work);
void kpool_reaper_kick(struct kpool *pool);
void kpool_reaper_arm(struct kpool *pool, u64 delay_ns);
void kpool_place_threads(struct kpool *pool);

#endif /* _KPOOL_THREADS_H */
