/* SPDX-License-Identifier: GPL-2.0 */
/* The pools by name, and who may do what with each. */
#ifndef _KPOOL_REGISTRY_H
#define _KPOOL_REGISTRY_H

#include "pool.h"

int kpool_registry_init(const struct kpool_config *default_config);
void kpool_registry_exit(void);

/* These two return a reference, for kpool_unref(), or NULL. */
struct kpool *kpool_find(const char *name);
struct kpool *kpool_find_from(unsigned long *id);

int kpool_shared_create(const char *name, const struct kpool_config *config,
			const char **why);
int kpool_shared_shutdown(struct kpool *pool, bool now, const char **why);
int kpool_shared_destroy(struct kpool *pool, const char **why);

#endif /* _KPOOL_REGISTRY_H */
