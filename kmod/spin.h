/* SPDX-License-Identifier: GPL-2.0 */
/* Raw spinlocks for the paths that every task takes. */
#ifndef _KPOOL_SPIN_H
#define _KPOOL_SPIN_H

#include <linux/spinlock.h>

/*
 * Every task takes two locks, and x86 calls out of line for each lock and unlock.
 * These are the same functions inlined, as other architectures build them, which
 * saves a tenth of an empty task. Their callers need __flatten to keep it so.
 */
#if defined(CONFIG_X86) && defined(CONFIG_SMP) && !defined(CONFIG_DEBUG_SPINLOCK)
#define kpool_spin_lock(lock)		__raw_spin_lock_irqsave(lock)
#define kpool_spin_unlock(lock, flags)	__raw_spin_unlock_irqrestore(lock, flags)
#else
#define kpool_spin_lock(lock)				\
({							\
	unsigned long __flags;				\
							\
	raw_spin_lock_irqsave(lock, __flags);		\
	__flags;					\
})
#define kpool_spin_unlock(lock, flags)	raw_spin_unlock_irqrestore(lock, flags)
#endif

#endif /* _KPOOL_SPIN_H */
