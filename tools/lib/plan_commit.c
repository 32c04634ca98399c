// SPDX-License-Identifier: GPL-2.0
/* Carries a plan out, while others may be changing the same pools. */
#include <errno.h>

#include "plan.h"

/* How often a pool may come or go under one step. */
#define RETRIES	3

static int send_step(const struct kpool_step *step, struct kpool_client *client)
{
	if (step->action == KPOOL_CREATE)
		return kpool_pool_create(client, step->pool.name, &step->change);
	if (step->action == KPOOL_SET)
		return kpool_pool_set(client, step->pool.name, &step->change);
	return 0;
}

static int judge_anew(struct kpool_step *step, struct kpool_client *client,
		      struct kpool_fault *fault)
{
	struct kpool_pool pool;
	int err = kpool_pool_get(client, step->pool.name, &pool);

	if (err && err != -ENOENT)
		return kpool_step_blame(step, err, &client->error, fault);
	step->exists = !err;
	if (step->exists)
		step->pool = pool;
	return kpool_step_judge(step, client, fault);
}

static int take_step(struct kpool_step *step, struct kpool_client *client,
		     struct kpool_fault *fault)
{
	int err = send_step(step, client);

	for (int i = 0; i < RETRIES && (err == -EEXIST || err == -ENOENT); i++) {
		err = judge_anew(step, client, fault);
		if (err)
			return err;
		err = send_step(step, client);
	}
	return err ? kpool_step_blame(step, err, &client->error, fault) : 0;
}

static bool leads_back(const struct kpool_step *step, struct kpool_client *client,
		       const struct kpool_settings *change)
{
	struct kpool_settings result;

	if (kpool_pool_check(client, step->pool.name, change, &result))
		return false;
	for (const struct kpool_setting *setting = kpool_setting_table; setting->name; setting++)
		if (kpool_settings_have(change, setting->attr) &&
		    !kpool_settings_agree(setting, &result, &step->pool.settings))
			return false;
	return true;
}

/* What no one had given is reset if that comes to the same, so that no export lists it. */
static int restore_settings(const struct kpool_step *step, struct kpool_client *client)
{
	struct kpool_settings by_value = {}, by_reset = {};

	for (const struct kpool_setting *setting = kpool_setting_table; setting->name; setting++) {
		int attr = setting->attr;

		if (!kpool_settings_have(&step->change, attr) && !kpool_step_alters(step, setting))
			continue;
		kpool_settings_copy(&by_value, &step->pool.settings, attr);
		if (step->pool.given & (1U << attr))
			kpool_settings_copy(&by_reset, &step->pool.settings, attr);
		else
			by_reset.reset[attr] = true;
	}
	return kpool_pool_set(client, step->pool.name,
			      leads_back(step, client, &by_reset) ? &by_reset : &by_value);
}

static int take_back(const struct kpool_step *step, struct kpool_client *client)
{
	int err = 0;

	if (step->action == KPOOL_CREATE)
		err = kpool_pool_destroy(client, step->pool.name);
	else if (step->action == KPOOL_SET)
		err = restore_settings(step, client);
	return err == -ENOENT ? 0 : err;
}

static void take_back_all(const struct kpool_step *steps, int count, struct kpool_client *client,
			  struct kpool_error *error)
{
	int taken = 0, stuck = 0;

	while (count--) {
		taken += steps[count].action != KPOOL_LEAVE;
		if (take_back(&steps[count], client) && !stuck++)
			kpool_error_append(error, "; could not put back %s (%s)",
					   steps[count].pool.name, client->error.text);
	}
	if (stuck > 1)
		kpool_error_append(error, " and %d more", stuck - 1);
	if (stuck)
		kpool_error_append(error, "; 'kpoolctl log' shows what was changed");
	else if (taken)
		kpool_error_append(error, "; the changes made before this were put back");
}

int kpool_plan_commit(struct kpool_plan *plan, struct kpool_client *client,
		      struct kpool_fault *fault)
{
	for (int i = 0; i < plan->count; i++) {
		int err = take_step(&plan->steps[i], client, fault);

		if (!err)
			continue;
		/* With the module, all pools have gone. */
		if (err != -ENODEV)
			take_back_all(plan->steps, i, client, &fault->error);
		return err;
	}
	return 0;
}
