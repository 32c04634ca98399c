/* SPDX-License-Identifier: GPL-2.0 */
/*
 * KPOOL_FREEZABLE. No thread of a pool is ever frozen, since a frozen one cannot be
 * joined. Instead a thread is freezable only while it may make a callback, so that
 * the freezer waits for it, and starts none once freezing() is true.
 */
#ifndef _KPOOL_FREEZE_H
#define _KPOOL_FREEZE_H

#include <linux/freezer.h>

/* As set_freezable(), which would freeze the thread. */
static inline void kpool_freezer_enter(void)
{
	current->flags &= ~PF_NOFREEZE;
	/* Pairs with the locks between the freezer's start and its look at each thread. */
	smp_mb();
}

static inline void kpool_freezer_leave(void)
{
	current->flags |= PF_NOFREEZE;
}

#endif /* _KPOOL_FREEZE_H */
