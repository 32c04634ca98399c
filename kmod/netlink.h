/* SPDX-License-Identifier: GPL-2.0 */
/* The generic netlink family. uapi/kpool.yaml describes it. */
#ifndef _KPOOL_NETLINK_H
#define _KPOOL_NETLINK_H

#include <net/genetlink.h>

#include "pool.h"

extern struct genl_family kpool_nl_family;

int kpool_nl_init(void);
void kpool_nl_exit(void);
int kpool_nl_refuse(struct netlink_ext_ack *extack, int err,
		    const struct nlattr *attr, const char *why);
struct kpool *kpool_nl_find(const struct nlattr *name, struct netlink_ext_ack *extack);
int kpool_nl_check_rights(struct sk_buff *skb, struct genl_info *info);
int kpool_nl_reply(struct genl_info *info, int (*fill)(struct sk_buff *skb, void *data),
		   void *data);

/* netlink_read.c */
int kpool_nl_pool_get(struct sk_buff *skb, struct genl_info *info);
int kpool_nl_pool_dump(struct sk_buff *skb, struct netlink_callback *cb);
int kpool_nl_task_dump_start(struct netlink_callback *cb);
int kpool_nl_task_dump(struct sk_buff *skb, struct netlink_callback *cb);

/* netlink_load.c */
int kpool_nl_load_init(void);
void kpool_nl_load_exit(void);
int kpool_nl_load_start(struct sk_buff *skb, struct genl_info *info);
int kpool_nl_load_get(struct sk_buff *skb, struct genl_info *info);
int kpool_nl_load_cancel(struct sk_buff *skb, struct genl_info *info);

#endif /* _KPOOL_NETLINK_H */
