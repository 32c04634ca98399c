/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _UNSAFE_H
#define _UNSAFE_H

#include <linux/types.h>

struct unsafe {
	struct workqueue_struct *queue;
	struct workqueue_struct *other;
	struct work_struct once;
	struct work_struct hops;
	struct work_struct pinned;
	struct work_struct again;
	struct work_struct lent;
	struct delayed_work early;
	struct delayed_work system;
};

#endif /* _UNSAFE_H */
