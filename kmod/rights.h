/* SPDX-License-Identifier: GPL-2.0 */
/* What the user behind a request may do. */
#ifndef _KPOOL_RIGHTS_H
#define _KPOOL_RIGHTS_H

#include <linux/uidgid.h>

struct file;

struct kpool_rights {
	bool admin;	/* may do anything */
	kuid_t uid;	/* otherwise, the owner whose pools it may tune; may be invalid */
};

struct kpool_rights kpool_rights_of(const struct file *file);

static inline bool kpool_rights_cover(struct kpool_rights rights, kuid_t owner)
{
	return rights.admin || (uid_valid(owner) && uid_eq(rights.uid, owner));
}

#endif /* _KPOOL_RIGHTS_H */
