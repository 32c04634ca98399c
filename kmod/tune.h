/* SPDX-License-Identifier: GPL-2.0 */
/* The operations that a pool's owner shares in. Each but the check logs itself. */
#ifndef _KPOOL_TUNE_H
#define _KPOOL_TUNE_H

#include "change.h"

int kpool_tune_check(struct kpool *pool, struct kpool_change *change,
		     struct kpool_config *result, struct cpumask *cpus);
int kpool_tune_set(struct kpool *pool, struct kpool_change *change);
int kpool_tune_undo(struct kpool *pool, struct kpool_change *change);
int kpool_tune_prestart(struct kpool *pool, struct kpool_change *change);

#endif /* _KPOOL_TUNE_H */
