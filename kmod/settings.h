/* SPDX-License-Identifier: GPL-2.0 */
/* The table of settings, and the rules that a change of them must meet. */
#ifndef _KPOOL_SETTINGS_H
#define _KPOOL_SETTINGS_H

#include <linux/uidgid.h>

#include "pool.h"

enum kpool_setting_type {
	KPOOL_SETTING_NUMBER,
	KPOOL_SETTING_CHOICE,
	KPOOL_SETTING_CPUS,
};

struct kpool_setting {
	const char *name;
	enum kpool_setting_type type;
	u16 attr;
	u16 offset;			/* in struct kpool_config */
	int least;
	int most;
	const char *const *words;	/* of a choice, by value */
	const char *rule;		/* what a refused value is told */
};

#define KPOOL_NR_SETTINGS	KPOOL_A_SETTINGS_MAX

extern const struct kpool_setting kpool_settings[KPOOL_NR_SETTINGS];

#define kpool_for_each_setting(setting) \
	for (setting = kpool_settings; setting < kpool_settings + KPOOL_NR_SETTINGS; setting++)

/* The value of a number or a choice. */
static inline int kpool_setting_get(const struct kpool_setting *setting,
				    const struct kpool_config *config)
{
	return *(const int *)((const char *)config + setting->offset);
}

static inline void kpool_setting_set(const struct kpool_setting *setting,
				     struct kpool_config *config, int value)
{
	*(int *)((char *)config + setting->offset) = value;
}

static inline kuid_t kpool_owner(const struct kpool_config *config)
{
	return KUIDT_INIT(config->owner);
}

/* A u32 of settings has a bit for each one's attribute. */
u32 kpool_config_given(const struct kpool_config *config);
u32 kpool_config_differ(const struct kpool_config *a, const struct kpool_config *b);
void kpool_config_copy(struct kpool_config *to, const struct kpool_config *from, u32 settings);

int kpool_setting_check(const struct kpool_setting *setting, int value, const char **why);
int kpool_settings_merge(struct kpool_config *config, const struct kpool_config *given,
			 const char **why);
int kpool_settings_new(struct kpool_config *config, struct cpumask *cpus,
		       const struct kpool_config *given, const char **why);
int kpool_settings_init(struct kpool *pool, const struct kpool_config *given,
			const char **why);

/* The pool's mutex is held for these. */
void kpool_settings_commit(struct kpool *pool, const struct kpool_config *new);
u32 kpool_settings_given(const struct kpool *pool);

#endif /* _KPOOL_SETTINGS_H */
