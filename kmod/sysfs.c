// SPDX-License-Identifier: GPL-2.0
/* /sys/class/kpool: a file for each row of the tables of settings and figures. */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/capability.h>
#include <linux/device.h>
#include <linux/sysfs.h>

#include "change.h"
#include "figures.h"
#include "sysfs.h"

/* Filled in at load time, in the order of the tables. */
static struct device_attribute kpool_setting_files[KPOOL_NR_SETTINGS];
static struct device_attribute kpool_figure_files[KPOOL_NR_FIGURES];

static ssize_t kpool_setting_show(struct device *dev, struct device_attribute *file, char *buf)
{
	const struct kpool_setting *setting = &kpool_settings[file - kpool_setting_files];
	struct kpool *pool = dev_get_drvdata(dev);
	const struct kpool_config *config = &pool->config;
	ssize_t len;

	mutex_lock(&pool->mutex);
	if (setting->type == KPOOL_SETTING_CPUS)
		len = sysfs_emit(buf, "%*pbl\n", cpumask_pr_args(config->cpus));
	else if (setting->type == KPOOL_SETTING_CHOICE)
		len = sysfs_emit(buf, "%s\n", setting->words[kpool_setting_get(setting, config)]);
	else
		len = sysfs_emit(buf, "%d\n", kpool_setting_get(setting, config));
	mutex_unlock(&pool->mutex);
	return len;
}

static ssize_t kpool_setting_store(struct device *dev, struct device_attribute *file,
				   const char *buf, size_t len)
{
	const struct kpool_setting *setting = &kpool_settings[file - kpool_setting_files];
	struct kpool *pool = dev_get_drvdata(dev);
	struct kpool_change change;
	int err;

	err = kpool_change_init(&change, pool);
	if (err)
		return err;

	/* The file's mode has screened whoever opened it. */
	if (!capable(CAP_SYS_ADMIN))
		err = kpool_refuse(&change.why, -EPERM, "a change needs CAP_SYS_ADMIN");
	else
		err = kpool_change_text(&change, setting, buf, len) ?:
		      kpool_settings_apply(pool, &change.config, &change.why);
	if (err)
		pr_warn_ratelimited("%s: %s\n", pool->name, change.why);

	kpool_change_free(&change);
	return err ?: len;
}

static ssize_t kpool_figure_show(struct device *dev, struct device_attribute *file, char *buf)
{
	const struct kpool_figure *figure = &kpool_figures[file - kpool_figure_files];
	struct kpool_stats stats;

	kpool_read_stats(dev_get_drvdata(dev), &stats);
	return sysfs_emit(buf, "%llu\n", kpool_figure_value(figure, &stats));
}

static ssize_t state_show(struct device *dev, struct device_attribute *file, char *buf)
{
	static const char *const words[] = KPOOL_WORD_ARRAY(KPOOL_STATE_WORDS);
	struct kpool *pool = dev_get_drvdata(dev);

	return sysfs_emit(buf, "%s\n", words[READ_ONCE(pool->state)]);
}
static DEVICE_ATTR_RO(state);

static struct attribute *kpool_top_attrs[KPOOL_NR_SETTINGS + 2] = {
	[KPOOL_NR_SETTINGS] = &dev_attr_state.attr,
};

static struct attribute *kpool_stats_attrs[KPOOL_NR_FIGURES + 1];

static const struct attribute_group kpool_top_group = {
	.attrs = kpool_top_attrs,
};

static const struct attribute_group kpool_stats_group = {
	.name = "stats",
	.attrs = kpool_stats_attrs,
};

static const struct attribute_group *kpool_groups[] = {
	&kpool_top_group,
	&kpool_stats_group,
	NULL
};

static struct class kpool_class = {
	.name = "kpool",
	.dev_groups = kpool_groups,
};

/* All files exist before udev hears of the pool. */
int kpool_sysfs_add(struct kpool *pool)
{
	pool->device = device_create(&kpool_class, NULL, 0, pool, "%s", pool->name);
	return PTR_ERR_OR_ZERO(pool->device);
}

/* Waits out the reads and writes under way, so the files need no reference. */
void kpool_sysfs_remove(struct kpool *pool)
{
	device_unregister(pool->device);
}

static struct attribute *kpool_file_init(struct device_attribute *file,
					 const char *name, umode_t mode)
{
	sysfs_attr_init(&file->attr);
	file->attr.name = name;
	file->attr.mode = mode;
	return &file->attr;
}

int __init kpool_sysfs_init(void)
{
	struct device_attribute *file;
	unsigned int i;

	for (i = 0; i < KPOOL_NR_SETTINGS; i++) {
		file = &kpool_setting_files[i];
		file->show = kpool_setting_show;
		file->store = kpool_setting_store;
		kpool_top_attrs[i] = kpool_file_init(file, kpool_settings[i].name, 0644);
	}
	for (i = 0; i < KPOOL_NR_FIGURES; i++) {
		file = &kpool_figure_files[i];
		file->show = kpool_figure_show;
		kpool_stats_attrs[i] = kpool_file_init(file, kpool_figures[i].name, 0444);
	}
	return class_register(&kpool_class);
}

void kpool_sysfs_exit(void)
{
	class_unregister(&kpool_class);
}
