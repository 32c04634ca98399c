// SPDX-License-Identifier: GPL-2.0
/*
 * The netlink requests for synthetic load. A load belongs to the socket that
 * started it, so a tool that is killed leaves neither a flood nor a record.
 */

#include <linux/notifier.h>
#include <linux/slab.h>

#include "load.h"
#include "netlink.h"

struct kpool_nl_load {
	struct list_head node;
	struct net *net;	/* only compared; the socket keeps it alive */
	u32 portid;
	struct kpool_load *load;
};

/* Guards the list, and makes the calls on each load one at a time. */
static DEFINE_MUTEX(kpool_nl_loads_lock);
static LIST_HEAD(kpool_nl_loads);

static struct kpool_nl_load *kpool_nl_load_find(const struct net *net, u32 portid)
{
	struct kpool_nl_load *entry;

	lockdep_assert_held(&kpool_nl_loads_lock);

	list_for_each_entry(entry, &kpool_nl_loads, node)
		if (entry->net == net && entry->portid == portid)
			return entry;
	return NULL;
}

static void kpool_nl_load_forget(struct kpool_nl_load *entry)
{
	list_del(&entry->node);
	kpool_load_detach(entry->load);
	kfree(entry);
}

static int kpool_nl_load_parse(struct kpool_load_plan *plan, struct genl_info *info)
{
	struct nlattr *kind = info->attrs[KPOOL_A_LOAD_KIND];
	struct nlattr *time = info->attrs[KPOOL_A_LOAD_TIME_NS];
	struct nlattr *count = info->attrs[KPOOL_A_LOAD_COUNT];
	struct nlattr *rate = info->attrs[KPOOL_A_LOAD_RATE];
	struct nlattr *name = info->attrs[KPOOL_A_LOAD_NAME];

	*plan = (struct kpool_load_plan){
		.kind = kind ? nla_get_u32(kind) : KPOOL_LOAD_KIND_NOOP,
		.time_ns = time ? nla_get_u64(time) : 0,
		.count = count ? nla_get_u32(count) : 1,
		.rate = rate ? nla_get_u32(rate) : 0,
		.name = "load",
	};

	if (plan->time_ns > (u64)KPOOL_LOAD_SECONDS_MAX * NSEC_PER_SEC)
		return kpool_nl_refuse(info->extack, -ERANGE, time,
				       "a task's time must be at most "
				       __stringify(KPOOL_LOAD_SECONDS_MAX) " s");
	if (!plan->count || plan->count > KPOOL_LOAD_COUNT_MAX)
		return kpool_nl_refuse(info->extack, -ERANGE, count,
				       "count must be 1 to " __stringify(KPOOL_LOAD_COUNT_MAX));
	if (rate && (!plan->rate || plan->rate > KPOOL_LOAD_RATE_MAX))
		return kpool_nl_refuse(info->extack, -ERANGE, rate,
				       "rate must be 1 to " __stringify(KPOOL_LOAD_RATE_MAX));
	if (name && strscpy(plan->name, nla_data(name), sizeof(plan->name)) <= 0)
		return kpool_nl_refuse(info->extack, -EINVAL, name,
				       "a task name must be 1 to "
				       __stringify(KPOOL_TASK_NAME_MAX) " bytes");
	return 0;
}

static int kpool_nl_load_add(struct kpool *pool, const struct kpool_load_plan *plan,
			     struct genl_info *info)
{
	struct kpool_nl_load *entry;
	struct kpool_load *load;

	if (kpool_is_private(pool))
		return kpool_nl_refuse(info->extack, -EPERM, NULL,
				       "only its module can put work on a private pool");
	if (READ_ONCE(pool->state) != KPOOL_STATE_RUNNING)
		return kpool_nl_refuse(info->extack, -ESHUTDOWN, NULL, "the pool is shut down");
	if (kpool_nl_load_find(genl_info_net(info), info->snd_portid))
		return kpool_nl_refuse(info->extack, -EBUSY, NULL,
				       "this socket has a load already");

	entry = kmalloc(sizeof(*entry), GFP_KERNEL);
	if (!entry)
		return -ENOMEM;

	load = kpool_load_start(pool, plan);
	if (IS_ERR(load)) {
		kfree(entry);
		return PTR_ERR(load);
	}
	entry->net = genl_info_net(info);
	entry->portid = info->snd_portid;
	entry->load = load;
	list_add(&entry->node, &kpool_nl_loads);
	return 0;
}

int kpool_nl_load_start(struct sk_buff *skb, struct genl_info *info)
{
	struct kpool_load_plan plan;
	struct kpool *pool;
	int err;

	err = kpool_nl_check_rights(skb, info) ?: kpool_nl_load_parse(&plan, info);
	if (err)
		return err;

	pool = kpool_nl_find(info->attrs[KPOOL_A_LOAD_POOL], info->extack);
	if (IS_ERR(pool))
		return PTR_ERR(pool);

	mutex_lock(&kpool_nl_loads_lock);
	err = kpool_nl_load_add(pool, &plan, info);
	mutex_unlock(&kpool_nl_loads_lock);
	kpool_unref(pool);
	return err;
}

static int kpool_nl_fill_load(struct sk_buff *skb, void *data)
{
	const int pad = KPOOL_A_LOAD_PAD;
	struct kpool_load_progress p;

	kpool_load_read(data, &p);

	if ((p.submitting && nla_put_flag(skb, KPOOL_A_LOAD_SUBMITTING)) ||
	    (p.error && nla_put_u32(skb, KPOOL_A_LOAD_ERROR, -p.error)))
		return -EMSGSIZE;

	return nla_put_u64_64bit(skb, KPOOL_A_LOAD_SUBMITTED, p.submitted, pad) ?:
	       nla_put_u64_64bit(skb, KPOOL_A_LOAD_COMPLETED, p.completed, pad) ?:
	       nla_put_u64_64bit(skb, KPOOL_A_LOAD_REJECTED, p.rejected, pad) ?:
	       nla_put_u64_64bit(skb, KPOOL_A_LOAD_CALLER_RAN, p.caller_ran, pad) ?:
	       nla_put_u64_64bit(skb, KPOOL_A_LOAD_DROPPED, p.dropped, pad) ?:
	       nla_put_u64_64bit(skb, KPOOL_A_LOAD_CANCELLED, p.cancelled, pad);
}

/* Reads or cancels the load of the requester's socket. */
static int kpool_nl_load_act(struct genl_info *info, bool cancel)
{
	struct kpool_nl_load *entry;
	int err = 0;

	mutex_lock(&kpool_nl_loads_lock);
	entry = kpool_nl_load_find(genl_info_net(info), info->snd_portid);
	if (!entry)
		err = kpool_nl_refuse(info->extack, -ENOENT, NULL, "this socket has no load");
	else if (cancel)
		kpool_load_cancel(entry->load);
	else
		err = kpool_nl_reply(info, kpool_nl_fill_load, entry->load);
	mutex_unlock(&kpool_nl_loads_lock);
	return err;
}

int kpool_nl_load_get(struct sk_buff *skb, struct genl_info *info)
{
	return kpool_nl_load_act(info, false);
}

int kpool_nl_load_cancel(struct sk_buff *skb, struct genl_info *info)
{
	return kpool_nl_check_rights(skb, info) ?: kpool_nl_load_act(info, true);
}

static int kpool_nl_socket_event(struct notifier_block *block, unsigned long event, void *data)
{
	const struct netlink_notify *socket = data;
	struct kpool_nl_load *entry;

	/* A socket's own entry was added before it closed, so cannot be missed. */
	if (event != NETLINK_URELEASE || socket->protocol != NETLINK_GENERIC ||
	    list_empty(&kpool_nl_loads))
		return NOTIFY_DONE;

	mutex_lock(&kpool_nl_loads_lock);
	entry = kpool_nl_load_find(socket->net, socket->portid);
	if (entry)
		kpool_nl_load_forget(entry);
	mutex_unlock(&kpool_nl_loads_lock);
	return NOTIFY_DONE;
}

static struct notifier_block kpool_nl_socket_notifier = {
	.notifier_call = kpool_nl_socket_event,
};

int __init kpool_nl_load_init(void)
{
	return netlink_register_notifier(&kpool_nl_socket_notifier);
}

/* No request can arrive any more, and after the first line no event. */
void kpool_nl_load_exit(void)
{
	struct kpool_nl_load *entry, *next;

	netlink_unregister_notifier(&kpool_nl_socket_notifier);
	list_for_each_entry_safe(entry, next, &kpool_nl_loads, node)
		kpool_nl_load_forget(entry);
}
