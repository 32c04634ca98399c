/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps the cpus setting true as CPUs come back online. */
#ifndef _KPOOL_HOTPLUG_H
#define _KPOOL_HOTPLUG_H

int kpool_hotplug_init(void);
void kpool_hotplug_exit(void);

#endif /* _KPOOL_HOTPLUG_H */
