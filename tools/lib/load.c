// SPDX-License-Identifier: GPL-2.0
#include "load.h"
#include "transport.h"

static int put_load(struct nl_msg *message, const void *input)
{
	const struct kpool_load *load = input;

	return nla_put_string(message, KPOOL_A_LOAD_POOL, load->pool) ||
	       nla_put_u32(message, KPOOL_A_LOAD_KIND, load->kind) ||
	       (load->kind != KPOOL_LOAD_KIND_NOOP &&
		nla_put_u64(message, KPOOL_A_LOAD_TIME_NS, load->time_ns)) ||
	       (load->count && nla_put_u32(message, KPOOL_A_LOAD_COUNT, load->count)) ||
	       (load->rate && nla_put_u32(message, KPOOL_A_LOAD_RATE, load->rate)) ||
	       (load->name && nla_put_string(message, KPOOL_A_LOAD_NAME, load->name));
}

static int parse_progress(struct nlmsghdr *reply, void *item)
{
	struct nlattr *attrs[KPOOL_A_LOAD_MAX + 1];
	struct kpool_load_progress *load = item;
	uint64_t ended;

	if (genlmsg_parse(reply, 0, attrs, KPOOL_A_LOAD_MAX, NULL))
		return -1;
	load->submitting = attrs[KPOOL_A_LOAD_SUBMITTING];
	load->error = (int)kpool_attr_u32(attrs[KPOOL_A_LOAD_ERROR]);
	load->submitted = nla_get_u64(attrs[KPOOL_A_LOAD_SUBMITTED]);
	load->completed = nla_get_u64(attrs[KPOOL_A_LOAD_COMPLETED]);
	load->rejected = nla_get_u64(attrs[KPOOL_A_LOAD_REJECTED]);
	load->caller_ran = nla_get_u64(attrs[KPOOL_A_LOAD_CALLER_RAN]);
	load->dropped = nla_get_u64(attrs[KPOOL_A_LOAD_DROPPED]);
	load->cancelled = nla_get_u64(attrs[KPOOL_A_LOAD_CANCELLED]);

	ended = load->completed + load->rejected + load->caller_ran + load->dropped +
		load->cancelled;
	load->unfinished = load->submitted > ended ? load->submitted - ended : 0;
	return 0;
}

int kpool_load_start(struct kpool_client *client, const struct kpool_load *load)
{
	struct kpool_request request = {
		.command = KPOOL_CMD_LOAD_START, .put = put_load, .input = load,
	};

	return kpool_do(client, &request, NULL);
}

int kpool_load_get(struct kpool_client *client, struct kpool_load_progress *progress)
{
	struct kpool_request request = {
		.command = KPOOL_CMD_LOAD_GET,
		.parse = parse_progress,
		.item_size = sizeof(*progress),
	};

	return kpool_do(client, &request, progress);
}

int kpool_load_cancel(struct kpool_client *client)
{
	struct kpool_request request = { .command = KPOOL_CMD_LOAD_CANCEL };

	return kpool_do(client, &request, NULL);
}
