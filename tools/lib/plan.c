// SPDX-License-Identifier: GPL-2.0
/* Matches sections with pools. */
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plan.h"

/* A pool that exists, or else one that a section would make. */
struct candidate {
	const char *name;
	const struct kpool_pool *pool;
};

/* Of two with one name, the one that exists comes first. */
static int compare_candidates(const void *a, const void *b)
{
	const struct candidate *first = a, *second = b;

	return strcmp(first->name, second->name) ?: !first->pool - !second->pool;
}

static void add_step(struct kpool_plan *plan, const struct candidate *candidate)
{
	struct kpool_step *step = &plan->steps[plan->count];

	if (plan->count && !strcmp(step[-1].pool.name, candidate->name))
		return;
	plan->count++;
	step->exists = candidate->pool;
	if (step->exists)
		step->pool = *candidate->pool;
	else
		snprintf(step->pool.name, sizeof(step->pool.name), "%s", candidate->name);
}

static int add_steps(struct kpool_plan *plan, const struct kpool_conf *conf, const char *only,
		     const struct kpool_pool *pools, int pool_count)
{
	/* One more, since calloc() may answer 0 with NULL. */
	struct candidate *candidates = calloc(pool_count + conf->count + 1, sizeof(*candidates));
	int count = 0;

	if (!candidates)
		return -ENOMEM;
	for (int i = 0; i < pool_count; i++)
		candidates[count++] = (struct candidate){ pools[i].name, &pools[i] };
	for (int i = 0; i < conf->count; i++)
		if (conf->sections[i].create && (!only || !strcmp(only, conf->sections[i].name)))
			candidates[count++].name = conf->sections[i].name;
	qsort(candidates, count, sizeof(*candidates), compare_candidates);

	plan->steps = calloc(count + 1, sizeof(*plan->steps));
	for (int i = 0; plan->steps && i < count; i++)
		add_step(plan, &candidates[i]);
	free(candidates);
	return plan->steps ? 0 : -ENOMEM;
}

/* As kpool_pool_list(), but of no more than one pool if @only names it. */
static int list_pools(struct kpool_client *client, const char *only, struct kpool_pool **pools)
{
	int err;

	if (!only)
		return kpool_pool_list(client, pools);
	*pools = malloc(sizeof(**pools));
	if (!*pools)
		return kpool_fail(&client->error, ENOMEM, "out of memory");
	err = kpool_pool_get(client, only, *pools);
	return err == -ENOENT ? 0 : err ?: 1;
}

/* The first step whose name does not sort before the first @length bytes of @prefix. */
static int find_first(const struct kpool_plan *plan, const char *prefix, size_t length)
{
	int low = 0, high = plan->count;

	while (low < high) {
		int middle = (low + high) / 2;

		if (strncmp(plan->steps[middle].pool.name, prefix, length) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Tries only the names that start as the section's does. False if none matches. */
static bool match_section(struct kpool_plan *plan, const struct kpool_section *section)
{
	/* A plain name has to agree up to its NUL. */
	size_t length = strcspn(section->name, KPOOL_GLOB_CHARS) + !section->glob;
	bool matched = false;

	for (int i = find_first(plan, section->name, length); i < plan->count; i++) {
		struct kpool_step *step = &plan->steps[i];

		if (strncmp(step->pool.name, section->name, length) != 0)
			break;
		if (!fnmatch(section->name, step->pool.name, 0)) {
			kpool_step_add(step, section);
			matched = true;
		}
	}
	return matched;
}

/*
 * Only the kernel reads CPU lists, and a slip in one should not wait for the day that the
 * driver is loaded. A list that is merely too high may be meant for a larger machine.
 */
static int check_idle_cpus(struct kpool_client *client, const struct kpool_section *section,
			   struct kpool_fault *fault)
{
	struct kpool_settings change = {}, result;

	kpool_settings_copy(&change, &section->settings, KPOOL_A_SETTINGS_CPUS);
	if (!change.given[KPOOL_A_SETTINGS_CPUS] ||
	    kpool_pool_check(client, "default", &change, &result) != -EINVAL)
		return 0;
	fault->error = client->error;
	return kpool_fault_at(fault, section->file, section->lines[KPOOL_A_SETTINGS_CPUS], -EINVAL);
}

static int find_pools(struct kpool_plan *plan, struct kpool_client *client,
		      const struct kpool_conf *conf, const char *only)
{
	struct kpool_pool *pools;
	int err, count = list_pools(client, only, &pools);

	err = count < 0 ? count : add_steps(plan, conf, only, pools, count);
	free(pools);
	if (count < 0)
		return err;
	plan->unmatched = calloc(conf->count + 1, sizeof(*plan->unmatched));
	return err || !plan->unmatched ? kpool_fail(&client->error, ENOMEM, "out of memory") : 0;
}

int kpool_plan_make(struct kpool_plan *plan, struct kpool_client *client,
		    const struct kpool_conf *conf, const char *only, struct kpool_fault *fault)
{
	int err = find_pools(plan, client, conf, only);

	if (err)
		fault->error = client->error;
	for (int i = 0; !err && i < conf->count; i++) {
		if (match_section(plan, &conf->sections[i]) || only)
			continue;
		plan->unmatched[plan->unmatched_count++] = i;
		err = check_idle_cpus(client, &conf->sections[i], fault);
	}
	for (int i = 0; !err && i < plan->count; i++)
		err = kpool_step_judge(&plan->steps[i], client, fault);
	return err;
}

void kpool_plan_free(struct kpool_plan *plan)
{
	free(plan->steps);
	free(plan->unmatched);
	*plan = (struct kpool_plan){};
}
