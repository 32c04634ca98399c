/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _DM_KPOOL_POOLS_H
#define _DM_KPOOL_POOLS_H

#include <linux/device-mapper.h>
#include <linux/list.h>

#include <kpool.h>

/* A pool of one mapped device. L: guarded by pools_mutex; the rest is constant. */
struct dm_kpool {
	struct kpool *pool;
	const struct mapped_device *md;
	struct list_head node;		/* L */
	unsigned int targets;		/* L: lines that name it, in any table of @md */
	char name[];
};

struct dm_kpool *dm_kpool_get(struct dm_target *ti, const char *name);
void dm_kpool_put(struct dm_kpool *dp);

#endif /* _DM_KPOOL_POOLS_H */
