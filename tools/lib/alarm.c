// SPDX-License-Identifier: GPL-2.0
#include "alarm.h"
#include "transport.h"

int kpool_parse_alarm(struct nlmsghdr *reply, void *item)
{
	struct nlattr *attrs[KPOOL_A_ALARM_MAX + 1];
	struct kpool_alarm *alarm = item;

	if (genlmsg_parse(reply, 0, attrs, KPOOL_A_ALARM_MAX, NULL))
		return -1;
	kpool_attr_string(attrs[KPOOL_A_ALARM_POOL], alarm->pool, sizeof(alarm->pool));
	kpool_attr_string(attrs[KPOOL_A_ALARM_TASK], alarm->task, sizeof(alarm->task));
	kpool_attr_string(attrs[KPOOL_A_ALARM_MODULE], alarm->module, sizeof(alarm->module));
	alarm->kind = kpool_attr_u32(attrs[KPOOL_A_ALARM_KIND]);
	alarm->state = kpool_attr_u32(attrs[KPOOL_A_ALARM_STATE]);
	alarm->value = nla_get_u64(attrs[KPOOL_A_ALARM_VALUE]);
	alarm->peak = nla_get_u64(attrs[KPOOL_A_ALARM_PEAK]);
	alarm->threshold = kpool_attr_u32(attrs[KPOOL_A_ALARM_THRESHOLD]);
	alarm->time_ns = nla_get_u64(attrs[KPOOL_A_ALARM_TIME_NS]);
	alarm->pid = kpool_attr_u32(attrs[KPOOL_A_ALARM_PID]);
	return 0;
}

int kpool_alarm_list(struct kpool_client *client, struct kpool_alarm **alarms)
{
	struct kpool_request request = {
		KPOOL_CMD_ALARM_GET, NULL, NULL, kpool_parse_alarm, sizeof(**alarms),
	};
	void *items;
	int count = kpool_dump(client, &request, &items);

	*alarms = items;
	return count;
}
