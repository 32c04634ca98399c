// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>

#include "step.h"

#define CORE	KPOOL_A_SETTINGS_CORE_WORKERS
#define MAX	KPOOL_A_SETTINGS_MAX_WORKERS

void kpool_step_add(struct kpool_step *step, const struct kpool_section *section)
{
	step->section = section;
	if (section->create_line)
		step->creator = section;
	for (int attr = 1; attr <= KPOOL_A_SETTINGS_MAX; attr++)
		if (section->lines[attr])
			step->givers[attr] = section;
}

bool kpool_step_alters(const struct kpool_step *step, const struct kpool_setting *setting)
{
	if (step->action == KPOOL_CREATE && step->change.given[setting->attr])
		return true;
	return step->action != KPOOL_LEAVE &&
	       !kpool_settings_agree(setting, &step->pool.settings, &step->result);
}

static bool is_admin(int attr)
{
	return KPOOL_ADMIN_SET & (1U << attr);
}

static bool comes_later(const struct kpool_step *step, int attr, int other)
{
	const struct kpool_section *section = step->givers[attr];

	if (section != step->givers[other])
		return section > step->givers[other];
	return section->lines[attr] > section->lines[other];
}

/* The last of the settings that a refusal can be about, or 0. */
static int find_culprit(const struct kpool_step *step, int err, const char *cause)
{
	int culprit = 0;

	for (const struct kpool_setting *setting = kpool_setting_table; setting->name; setting++) {
		int attr = setting->attr;

		if (!step->givers[attr] || !kpool_settings_have(&step->change, attr))
			continue;
		if (!strstr(cause, setting->name) && !(err == -EPERM && is_admin(attr)))
			continue;
		if (!culprit || comes_later(step, attr, culprit))
			culprit = attr;
	}
	return culprit;
}

/* The other half of a broken rule may be in no file. */
static void append_unseen(const struct kpool_step *step, const char *rule,
			  struct kpool_error *error)
{
	unsigned int unseen = 0;

	for (int attr = 1; attr <= KPOOL_A_SETTINGS_MAX; attr++)
		unseen |= (unsigned int)!step->givers[attr] << attr;
	kpool_settings_explain(&step->pool.settings, unseen, rule, error);
}

int kpool_step_blame(const struct kpool_step *step, int err, const struct kpool_error *cause,
		     struct kpool_fault *fault)
{
	int attr = find_culprit(step, err, cause->text);
	const struct kpool_section *section = step->section;
	int line = section->line;

	if (err == -ENODEV) {
		fault->error = *cause;
		return err;
	}
	kpool_fail(&fault->error, -err, "%s: %s", step->pool.name, cause->text);
	if (err == -EPERM)
		kpool_error_append(&fault->error, "; run this as root, outside any container");
	else if (step->exists)
		append_unseen(step, cause->text, &fault->error);

	if (err == -EPERM && step->action == KPOOL_CREATE) {
		section = step->creator;
		line = section->create_line;
	} else if (attr) {
		section = step->givers[attr];
		line = section->lines[attr];
	}
	return kpool_fault_at(fault, section->file, line, err);
}

/* "create = yes" promises a running shared pool, so any other of that name is in the way. */
static int check_name_is_ours(const struct kpool_step *step, struct kpool_fault *fault)
{
	const struct kpool_pool *pool = &step->pool;

	if (pool->kind == KPOOL_KIND_PRIVATE)
		kpool_fail(&fault->error, EEXIST,
			   "%s is a private pool of the module %s; drop create, or choose another name",
			   pool->name, pool->module);
	else if (pool->state != KPOOL_STATE_RUNNING)
		kpool_fail(&fault->error, EEXIST,
			   "%s exists, but its state is %s; destroy it, and apply this again",
			   pool->name, kpool_word(kpool_state_words, pool->state));
	else
		return 0;
	return kpool_fault_at(fault, step->creator->file, step->creator->create_line, -EEXIST);
}

static int check_change(struct kpool_step *step, struct kpool_client *client)
{
	return kpool_pool_check(client, step->pool.name, &step->change, &step->result);
}

static void leave_out(struct kpool_settings *change, int attr)
{
	change->given[attr] = false;
	change->reset[attr] = false;
}

static bool is_empty(const struct kpool_settings *change)
{
	for (int attr = 1; attr <= KPOOL_A_SETTINGS_MAX; attr++)
		if (kpool_settings_have(change, attr))
			return false;
	return true;
}

/* An owner may not even name an admin setting, yet should be able to apply an export. */
static int check_as_owner(struct kpool_step *step, struct kpool_client *client)
{
	struct kpool_settings *change = &step->change;

	for (const struct kpool_setting *setting = kpool_setting_table; setting->name; setting++) {
		int attr = setting->attr;
		bool same = change->reset[attr] ? !(step->pool.given & (1U << attr)) :
			    kpool_settings_agree(setting, change, &step->pool.settings);

		if (is_admin(attr) && same)
			leave_out(change, attr);
	}
	if (!is_empty(change))
		return check_change(step, client);
	step->action = KPOOL_LEAVE;
	return 0;
}

/*
 * Where core and max come from different sections and clash, the later pulls the earlier
 * along. Either may be "default", which only the kernel can put a number to.
 */
static int check_pulled_along(struct kpool_step *step, struct kpool_client *client)
{
	int later = comes_later(step, CORE, MAX) ? CORE : MAX;
	int earlier = later == CORE ? MAX : CORE;
	int err;

	leave_out(&step->change, earlier);
	err = check_change(step, client);
	if (err)
		return err;
	step->change.given[earlier] = true;
	step->change.value[earlier] = step->result.value[later];
	return check_change(step, client);
}

static int check_step(struct kpool_step *step, struct kpool_client *client)
{
	static const struct kpool_settings nothing;
	int err = check_change(step, client);

	if (err == -EPERM && step->exists)
		err = check_as_owner(step, client);
	if (err == -EINVAL && step->givers[CORE] && step->givers[MAX] &&
	    step->givers[CORE] != step->givers[MAX])
		err = check_pulled_along(step, client);
	if (!err && !step->exists)
		err = kpool_pool_check(client, step->pool.name, &nothing, &step->pool.settings);
	return err;
}

int kpool_step_judge(struct kpool_step *step, struct kpool_client *client,
		     struct kpool_fault *fault)
{
	bool create = step->creator && step->creator->create;
	int err;

	if (create && step->exists && check_name_is_ours(step, fault))
		return -EEXIST;
	for (int attr = 1; attr <= KPOOL_A_SETTINGS_MAX; attr++)
		if (step->givers[attr])
			kpool_settings_copy(&step->change, &step->givers[attr]->settings, attr);

	if (step->exists)
		step->action = is_empty(&step->change) ? KPOOL_LEAVE : KPOOL_SET;
	else
		step->action = create ? KPOOL_CREATE : KPOOL_LEAVE;
	if (step->action == KPOOL_LEAVE)
		return 0;
	err = check_step(step, client);
	return err ? kpool_step_blame(step, err, &client->error, fault) : 0;
}
