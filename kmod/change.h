/* SPDX-License-Identifier: GPL-2.0 */
/* Turns user space's words into a struct kpool_config. */
#ifndef _KPOOL_CHANGE_H
#define _KPOOL_CHANGE_H

#include <linux/fs.h>

#include "settings.h"

struct kpool_change {
	struct kpool_config config;
	cpumask_var_t cpus;			/* for @config to point at */
	const struct kpool_config *defaults;	/* NULL for a new pool */
	const char *why;			/* the cause of a refusal */
};

int kpool_check_rights(const struct file *file, const char **why);
int kpool_change_init(struct kpool_change *change, const struct kpool *pool);
void kpool_change_free(struct kpool_change *change);
int kpool_change_number(struct kpool_change *change,
			const struct kpool_setting *setting, int value);
int kpool_change_text(struct kpool_change *change,
		      const struct kpool_setting *setting, const char *text, size_t len);
void kpool_change_reset(struct kpool_change *change, const struct kpool_setting *setting);

#endif /* _KPOOL_CHANGE_H */
