// SPDX-License-Identifier: GPL-2.0
/* The generic netlink family, and its requests that change a pool. */

#include <net/sock.h>

#include "change.h"
#include "netlink.h"
#include "registry.h"

/* As NL_SET_ERR_MSG_ATTR(), for a @why that is static but no literal. */
int kpool_nl_refuse(struct netlink_ext_ack *extack, int err,
		    const struct nlattr *attr, const char *why)
{
	if (err && extack) {
		extack->_msg = why;
		NL_SET_BAD_ATTR(extack, attr);
	}
	return err;
}

/*
 * GENL_ADMIN_PERM would ask for CAP_NET_ADMIN, and netlink_capable() passes over
 * the opener of a socket whose sender names an address.
 */
int kpool_nl_check_rights(struct sk_buff *skb, struct genl_info *info)
{
	const char *why = NULL;
	int err = kpool_check_rights(NETLINK_CB(skb).sk->sk_socket->file, &why);

	return kpool_nl_refuse(info->extack, err, NULL, why);
}

/* Returns a reference to the pool, or an ERR_PTR(). */
struct kpool *kpool_nl_find(const struct nlattr *name, struct netlink_ext_ack *extack)
{
	if (!name)
		return ERR_PTR(kpool_nl_refuse(extack, -EINVAL, NULL, "no pool is named"));
	return kpool_find(nla_data(name)) ?:
	       ERR_PTR(kpool_nl_refuse(extack, -ENOENT, name, "no such pool"));
}

int kpool_nl_reply(struct genl_info *info, int (*fill)(struct sk_buff *skb, void *data),
		   void *data)
{
	struct sk_buff *reply = genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_KERNEL);
	void *header;
	int err;

	if (!reply)
		return -ENOMEM;

	header = genlmsg_put_reply(reply, info, &kpool_nl_family, 0, info->genlhdr->cmd);
	err = header ? fill(reply, data) : -EMSGSIZE;
	if (err) {
		nlmsg_free(reply);
		return err;
	}
	genlmsg_end(reply, header);
	return genlmsg_reply(reply, info);
}

static int kpool_nl_parse_setting(struct kpool_change *change, const struct nlattr *attr)
{
	const struct kpool_setting *setting;

	kpool_for_each_setting(setting) {
		if (setting->attr != nla_type(attr))
			continue;
		if (setting->type == KPOOL_SETTING_CPUS)
			return kpool_change_text(change, setting, nla_data(attr), nla_len(attr));
		return kpool_change_number(change, setting, nla_get_s32(attr));
	}
	return kpool_refuse(&change->why, -EINVAL, "no such setting");
}

static int kpool_nl_parse_reset(struct kpool_change *change, const struct nlattr *attr,
				const struct nlattr *settings)
{
	const struct kpool_setting *setting;

	kpool_for_each_setting(setting) {
		if (nla_strcmp(attr, setting->name))
			continue;
		if (settings && nla_find_nested(settings, setting->attr))
			return kpool_refuse(&change->why, -EINVAL,
					    "a setting is both given and reset");
		kpool_change_reset(change, setting);
		return 0;
	}
	return kpool_refuse(&change->why, -EINVAL, "no such setting");
}

static int kpool_nl_parse_change(struct kpool_change *change, struct genl_info *info)
{
	const struct nlattr *settings = info->attrs[KPOOL_A_POOL_SETTINGS];
	const struct nlattr *attr;
	int left, err;

	nlmsg_for_each_attr(attr, info->nlhdr, GENL_HDRLEN, left) {
		if (nla_type(attr) != KPOOL_A_POOL_RESET)
			continue;
		err = kpool_nl_parse_reset(change, attr, settings);
		if (err)
			return kpool_nl_refuse(info->extack, err, attr, change->why);
	}
	if (!settings)
		return 0;

	nla_for_each_nested(attr, settings, left) {
		err = kpool_nl_parse_setting(change, attr);
		if (err)
			return kpool_nl_refuse(info->extack, err, attr, change->why);
	}
	return 0;
}

/* Applies the request's settings to @pool, or if that is NULL to a new one. */
static int kpool_nl_configure(struct kpool *pool, struct genl_info *info)
{
	struct kpool_change change;
	int err;

	err = kpool_change_init(&change, pool);
	if (err)
		return err;

	err = kpool_nl_parse_change(&change, info);
	if (!err) {
		if (pool)
			err = kpool_settings_apply(pool, &change.config, &change.why);
		else
			err = kpool_shared_create(nla_data(info->attrs[KPOOL_A_POOL_NAME]),
						  &change.config, &change.why);
		kpool_nl_refuse(info->extack, err, NULL, change.why);
	}
	kpool_change_free(&change);
	return err;
}

static int kpool_nl_pool_create(struct sk_buff *skb, struct genl_info *info)
{
	int err = kpool_nl_check_rights(skb, info);

	if (err)
		return err;
	if (!info->attrs[KPOOL_A_POOL_NAME])
		return kpool_nl_refuse(info->extack, -EINVAL, NULL, "no pool is named");
	return kpool_nl_configure(NULL, info);
}

static int kpool_nl_act(struct kpool *pool, struct genl_info *info)
{
	const char *why = "the pool is shut down";
	int err;

	switch (info->genlhdr->cmd) {
	case KPOOL_CMD_POOL_SET:
		return kpool_nl_configure(pool, info);
	case KPOOL_CMD_POOL_PRESTART:
		err = kpool_prestart(pool);
		break;
	case KPOOL_CMD_POOL_SHUTDOWN:
		err = kpool_shared_shutdown(pool, nla_get_flag(info->attrs[KPOOL_A_POOL_NOW]),
					    &why);
		break;
	default:
		err = kpool_shared_destroy(pool, &why);
	}
	return kpool_nl_refuse(info->extack, err, NULL, why);
}

/* All requests that change a pool which exists. */
static int kpool_nl_pool_change(struct sk_buff *skb, struct genl_info *info)
{
	int err = kpool_nl_check_rights(skb, info);
	struct kpool *pool;

	if (err)
		return err;

	pool = kpool_nl_find(info->attrs[KPOOL_A_POOL_NAME], info->extack);
	if (IS_ERR(pool))
		return PTR_ERR(pool);

	err = kpool_nl_act(pool, info);
	kpool_unref(pool);
	return err;
}

/* Only types: a range or length is refused later, with the rule that it broke. */
#define ROW(attr, nla_type)		\
	[attr] = { .type = (nla_type) },
#define NUMBER(field, ATTR, ...)	ROW(KPOOL_A_SETTINGS_##ATTR, NLA_S32)
#define CHOICE(field, ATTR, ...)	ROW(KPOOL_A_SETTINGS_##ATTR, NLA_U32)
#define CPU_LIST(field, ATTR, ...)	ROW(KPOOL_A_SETTINGS_##ATTR, NLA_NUL_STRING)

static const struct nla_policy kpool_nl_settings_policy[] = {
	KPOOL_SETTINGS(NUMBER, CHOICE, CPU_LIST)
};

static const struct nla_policy kpool_nl_name_policy[] = {
	[KPOOL_A_POOL_NAME] = { .type = NLA_NUL_STRING },
};

static const struct nla_policy kpool_nl_change_policy[] = {
	[KPOOL_A_POOL_NAME] = { .type = NLA_NUL_STRING },
	[KPOOL_A_POOL_SETTINGS] = NLA_POLICY_NESTED(kpool_nl_settings_policy),
	[KPOOL_A_POOL_RESET] = { .type = NLA_NUL_STRING },
};

static const struct nla_policy kpool_nl_shutdown_policy[] = {
	[KPOOL_A_POOL_NAME] = { .type = NLA_NUL_STRING },
	[KPOOL_A_POOL_NOW] = { .type = NLA_FLAG },
};

static const struct nla_policy kpool_nl_task_policy[] = {
	[KPOOL_A_TASK_POOL] = { .type = NLA_NUL_STRING },
};

static const struct nla_policy kpool_nl_load_policy[] = {
	[KPOOL_A_LOAD_POOL] = { .type = NLA_NUL_STRING },
	[KPOOL_A_LOAD_KIND] = NLA_POLICY_MAX(NLA_U32, KPOOL_LOAD_KIND_SLEEP),
	[KPOOL_A_LOAD_TIME_NS] = { .type = NLA_U64 },
	[KPOOL_A_LOAD_COUNT] = { .type = NLA_U32 },
	[KPOOL_A_LOAD_RATE] = { .type = NLA_U32 },
	[KPOOL_A_LOAD_NAME] = { .type = NLA_NUL_STRING },
};

#define KPOOL_NL_OP(command, attrs, ...)		\
	{						\
		.cmd = KPOOL_CMD_##command,		\
		.policy = (attrs),			\
		.maxattr = ARRAY_SIZE(attrs) - 1,	\
		__VA_ARGS__				\
	}

static const struct genl_ops kpool_nl_ops[] = {
	KPOOL_NL_OP(POOL_GET, kpool_nl_name_policy,
		    .doit = kpool_nl_pool_get, .dumpit = kpool_nl_pool_dump),
	KPOOL_NL_OP(POOL_CREATE, kpool_nl_change_policy, .doit = kpool_nl_pool_create),
	KPOOL_NL_OP(POOL_SET, kpool_nl_change_policy, .doit = kpool_nl_pool_change),
	KPOOL_NL_OP(POOL_PRESTART, kpool_nl_name_policy, .doit = kpool_nl_pool_change),
	KPOOL_NL_OP(POOL_SHUTDOWN, kpool_nl_shutdown_policy, .doit = kpool_nl_pool_change),
	KPOOL_NL_OP(POOL_DESTROY, kpool_nl_name_policy, .doit = kpool_nl_pool_change),
	KPOOL_NL_OP(TASK_GET, kpool_nl_task_policy,
		    .start = kpool_nl_task_dump_start, .dumpit = kpool_nl_task_dump),
	KPOOL_NL_OP(LOAD_START, kpool_nl_load_policy, .doit = kpool_nl_load_start),
	{ .cmd = KPOOL_CMD_LOAD_GET, .doit = kpool_nl_load_get },
	{ .cmd = KPOOL_CMD_LOAD_CANCEL, .doit = kpool_nl_load_cancel },
};

/* No module alias, or any user could load kpool by asking for the family. */
struct genl_family kpool_nl_family __ro_after_init = {
	.name = KPOOL_FAMILY_NAME,
	.version = KPOOL_FAMILY_VERSION,
	.module = THIS_MODULE,
	.netnsok = true,
	.parallel_ops = true,
	.ops = kpool_nl_ops,
	.n_ops = ARRAY_SIZE(kpool_nl_ops),
};

int __init kpool_nl_init(void)
{
	int err = kpool_nl_load_init();

	if (err)
		return err;

	err = genl_register_family(&kpool_nl_family);
	if (err)
		kpool_nl_load_exit();
	return err;
}

void kpool_nl_exit(void)
{
	genl_unregister_family(&kpool_nl_family);
	kpool_nl_load_exit();
}
