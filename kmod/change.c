// SPDX-License-Identifier: GPL-2.0
/* Turns user space's words into a struct kpool_config. */

#include <linux/capability.h>
#include <linux/kstrtox.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/user_namespace.h>

#include "change.h"

/* Of whoever opened @file and of whoever uses it, since it can be passed on. */
int kpool_check_rights(const struct file *file, const char **why)
{
	if (file && file_ns_capable(file, &init_user_ns, CAP_SYS_ADMIN) && capable(CAP_SYS_ADMIN))
		return 0;
	return kpool_refuse(why, -EPERM, "a change needs CAP_SYS_ADMIN");
}

/* @pool is NULL if it is yet to be made. */
int kpool_change_init(struct kpool_change *change, const struct kpool *pool)
{
	kpool_config_init(&change->config);
	change->defaults = pool ? &pool->initial : NULL;
	change->why = NULL;
	return zalloc_cpumask_var(&change->cpus, GFP_KERNEL) ? 0 : -ENOMEM;
}

void kpool_change_free(struct kpool_change *change)
{
	free_cpumask_var(change->cpus);
}

int kpool_change_number(struct kpool_change *change,
			const struct kpool_setting *setting, int value)
{
	return kpool_setting_try(setting, &change->config, value, &change->why);
}

/* The value "default": the creator's, or for a new pool as if not given. */
void kpool_change_reset(struct kpool_change *change, const struct kpool_setting *setting)
{
	if (!change->defaults)
		return;

	if (setting->type == KPOOL_SETTING_CPUS)
		change->config.cpus = change->defaults->cpus;
	else
		kpool_setting_set(setting, &change->config,
				  kpool_setting_get(setting, change->defaults));
}

static int kpool_parse_choice(const char *const *words, const char *text, int *value)
{
	for (*value = 0; words[*value]; (*value)++)
		if (!strcasecmp(words[*value], text))
			return 0;
	return -EINVAL;
}

static int kpool_change_word(struct kpool_change *change,
			     const struct kpool_setting *setting, const char *text)
{
	int value, err;

	if (!strcasecmp(text, "default")) {
		kpool_change_reset(change, setting);
		return 0;
	}

	switch (setting->type) {
	case KPOOL_SETTING_NUMBER:
		err = kstrtoint(text, 10, &value);
		break;
	case KPOOL_SETTING_CHOICE:
		err = kpool_parse_choice(setting->words, text, &value);
		break;
	default:
		change->config.cpus = change->cpus;
		/* cpulist_parse() would stop at a line's end and miss the rest. */
		err = strchr(text, '\n') ? -EINVAL : cpulist_parse(text, change->cpus);
		return err == -EOVERFLOW ? -ERANGE : err;
	}
	return err ?: kpool_change_number(change, setting, value);
}

/* White space around the value is ignored, and so is a NUL that ends it. */
int kpool_change_text(struct kpool_change *change,
		      const struct kpool_setting *setting, const char *text, size_t len)
{
	char *copy;
	int err;

	/* sysfs cuts a longer write into pages, and the first must not pass alone. */
	if (len >= PAGE_SIZE || strnlen(text, len) + 1 < len)
		return kpool_refuse(&change->why, -EINVAL, setting->rule);

	copy = kmemdup_nul(text, len, GFP_KERNEL);
	if (!copy)
		return kpool_refuse(&change->why, -ENOMEM, "out of memory");

	err = kpool_change_word(change, setting, strim(copy));
	kfree(copy);
	return err ? kpool_refuse(&change->why, err, setting->rule) : 0;
}
