/* SPDX-License-Identifier: GPL-2.0 */
/* What a pool's own life needs of its delayed and periodic tasks. */
#ifndef _KPOOL_POOL_TIMED_H
#define _KPOOL_POOL_TIMED_H

#include "pool.h"

void kpool_timed_close(struct kpool *pool);

#endif /* _KPOOL_POOL_TIMED_H */
