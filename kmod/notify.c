// SPDX-License-Identifier: GPL-2.0
/* How alarms leave the pools: by sysfs, by netlink and in the kernel log. */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/string_helpers.h>

#include "alarm.h"
#include "figures.h"
#include "netlink.h"
#include "notify.h"
#include "sysfs.h"

#define UNIT(word, setting, unit)	unit,
static const char *const kpool_alarm_units[] = { KPOOL_ALARMS(UNIT) };

/* Beside each pool's own limit, which keeps a noisy pool from hiding the others. */
static DEFINE_RATELIMIT_STATE(kpool_print_limit, DEFAULT_RATELIMIT_INTERVAL,
			      5 * DEFAULT_RATELIMIT_BURST);

void kpool_notify_alarms_file(struct kpool *pool)
{
	kpool_sysfs_notify(pool, "alarms");
}

static void kpool_print_firing(struct kpool *pool, enum kpool_alarm_kind kind)
{
	const struct kpool_sight *sight = &pool->alarms[kind].sight;
	char task[4 * KPOOL_TASK_NAME_MAX + 1] = "";
	const char *unit = kpool_alarm_units[kind];

	/* %pE would let bytes above ASCII through. */
	if (sight->name)
		string_escape_str(sight->name->name, task, sizeof(task) - 1,
				  ESCAPE_HEX | ESCAPE_NAP | ESCAPE_APPEND, "\"\\");
	pr_warn("%s: alarm %s firing: %llu%s, threshold %u%s%s%s%s\n", pool->name,
		kpool_alarm_words[kind], sight->value, unit, kpool_alarm_threshold(pool, kind),
		unit, sight->name ? ", task \"" : "", task, sight->name ? "\"" : "");
}

static void kpool_print_alarm(struct kpool *pool, enum kpool_alarm_kind kind)
{
	const struct kpool_alarm *alarm = &pool->alarms[kind];

	if (!alarm->told || !__ratelimit(&pool->print_limit) || !__ratelimit(&kpool_print_limit))
		return;

	if (alarm->firing)
		kpool_print_firing(pool, kind);
	else
		pr_info("%s: alarm %s cleared: peak %llu%s\n", pool->name, kpool_alarm_words[kind],
			alarm->peak, kpool_alarm_units[kind]);
}

void kpool_notify_alarm(struct kpool *pool, enum kpool_alarm_kind kind)
{
	kpool_print_alarm(pool, kind);
	kpool_nl_notify_alarm(pool, kind);
}
