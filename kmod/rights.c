// SPDX-License-Identifier: GPL-2.0
/* What the user behind a request may do. */

#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/fs.h>
#include <linux/pid_namespace.h>
#include <linux/user_namespace.h>

#include "rights.h"

/* Root owns every pool by default, and a container's root can have uid 0 too. */
static kuid_t kpool_uid_of(const struct cred *cred)
{
	if (uid_eq(cred->euid, GLOBAL_ROOT_UID) &&
	    (cred->user_ns != &init_user_ns || task_active_pid_ns(current) != &init_pid_ns))
		return INVALID_UID;
	return cred->euid;
}

/* What both the opener of @file and its present user may do, since it can be passed on. */
struct kpool_rights kpool_rights_of(const struct file *file)
{
	struct kpool_rights rights = { .uid = INVALID_UID };
	bool admin_opened, admin_asks;
	kuid_t opener, user;

	if (!file)
		return rights;

	admin_opened = file_ns_capable(file, &init_user_ns, CAP_SYS_ADMIN);
	admin_asks = ns_capable_noaudit(&init_user_ns, CAP_SYS_ADMIN);
	opener = kpool_uid_of(file->f_cred);
	user = kpool_uid_of(current_cred());

	rights.admin = admin_opened && admin_asks;
	if (admin_opened)
		rights.uid = user;
	else if (admin_asks || uid_eq(opener, user))
		rights.uid = opener;
	return rights;
}
