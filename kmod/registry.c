// SPDX-License-Identifier: GPL-2.0
/* The pools by name, and who may do what with each. */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/cpuhotplug.h>
#include <linux/hashtable.h>
#include <linux/stringhash.h>

#include "registry.h"
#include "sysfs.h"
#include "threads.h"

#define KPOOL_DEFAULT_NAME	"default"

/* "G" in pool.h. Guards the table, which holds a reference to each pool. */
static DEFINE_MUTEX(kpool_registry_lock);
static DEFINE_HASHTABLE(kpool_by_name, 10);

static enum cpuhp_state kpool_hotplug_state;

static u32 kpool_name_hash(const char *name)
{
	return full_name_hash(NULL, name, strlen(name));
}

static struct kpool *kpool_lookup(const char *name)
{
	struct kpool *pool;

	lockdep_assert_held(&kpool_registry_lock);

	hash_for_each_possible(kpool_by_name, pool, by_name, kpool_name_hash(name))
		if (!strcmp(pool->name, name))
			return pool;
	return NULL;
}

struct kpool *kpool_find(const char *name)
{
	struct kpool *pool;

	mutex_lock(&kpool_registry_lock);
	pool = kpool_lookup(name);
	if (pool)
		kref_get(&pool->ref);
	mutex_unlock(&kpool_registry_lock);
	return pool;
}

/* The first listed pool with an id of @id or more. Updates @id to match. */
struct kpool *kpool_find_from(unsigned long *id)
{
	struct kpool *pool;
	bool listed;

	for (; (pool = kpool_ref_from(id, ULONG_MAX)); (*id)++) {
		mutex_lock(&kpool_registry_lock);
		listed = hash_hashed(&pool->by_name);
		mutex_unlock(&kpool_registry_lock);
		if (listed)
			break;
		kpool_unref(pool);
	}
	return pool;
}

static int kpool_list(struct kpool *pool, const char **why)
{
	int err;

	lockdep_assert_held(&kpool_registry_lock);

	if (kpool_lookup(pool->name))
		return kpool_refuse(why, -EEXIST, "a pool of that name exists");

	err = kpool_sysfs_add(pool);
	if (err)
		return kpool_refuse(why, err, "cannot add the pool to sysfs");

	hash_add(kpool_by_name, &pool->by_name, kpool_name_hash(pool->name));
	return 0;
}

static struct kpool *kpool_add(const char *name, const struct kpool_config *config,
			       const char *module, const char **why)
{
	struct kpool *pool = kpool_new(name, config, module, why);
	int err;

	if (IS_ERR(pool))
		return pool;

	mutex_lock(&kpool_registry_lock);
	err = kpool_list(pool, why);
	mutex_unlock(&kpool_registry_lock);
	if (!err)
		return pool;

	/* Its creator never had it, so is not told of its end. */
	pool->initial.terminated = NULL;
	kpool_drain(pool);
	kpool_unref(pool);
	return ERR_PTR(err);
}

/* The pool stays listed while it drains. Two operators can get here at once. */
static void kpool_remove(struct kpool *pool)
{
	bool listed;

	kpool_drain(pool);

	mutex_lock(&kpool_registry_lock);
	listed = hash_hashed(&pool->by_name);
	if (listed) {
		hash_del(&pool->by_name);
		kpool_sysfs_remove(pool);
	}
	mutex_unlock(&kpool_registry_lock);

	if (listed)
		kpool_unref(pool);
}

struct kpool *__kpool_create(const char *name, const struct kpool_config *config,
			     const char *module)
{
	struct kpool_config nothing_given;
	struct kpool *pool;
	const char *why;

	kpool_config_init(&nothing_given);
	pool = kpool_add(name, config ?: &nothing_given, module, &why);
	if (IS_ERR(pool))
		pr_err_ratelimited("%*pE: %s\n", (int)strnlen(name, KPOOL_NAME_MAX), name, why);
	return pool;
}
EXPORT_SYMBOL_GPL(__kpool_create);

void kpool_destroy(struct kpool *pool)
{
	might_sleep();

	if (!IS_ERR_OR_NULL(pool) && !WARN_ON(!kpool_is_private(pool)))
		kpool_remove(pool);
}
EXPORT_SYMBOL_GPL(kpool_destroy);

int kpool_shutdown(struct kpool *pool)
{
	if (!kpool_is_private(pool))
		return -EBUSY;

	kpool_close(pool);
	return 0;
}
EXPORT_SYMBOL_GPL(kpool_shutdown);

int kpool_shutdown_now(struct kpool *pool)
{
	might_sleep();

	if (!kpool_is_private(pool))
		return -EBUSY;

	kpool_stop(pool);
	return 0;
}
EXPORT_SYMBOL_GPL(kpool_shutdown_now);

struct kpool *kpool_get(const char *name)
{
	struct kpool *pool;

	mutex_lock(&kpool_registry_lock);
	pool = kpool_lookup(name);
	if (!pool)
		pool = ERR_PTR(-ENOENT);
	else if (kpool_is_private(pool))
		pool = ERR_PTR(-EPERM);
	else if (READ_ONCE(pool->state) != KPOOL_STATE_RUNNING)
		pool = ERR_PTR(-ESHUTDOWN);
	else
		pool->holders++;
	mutex_unlock(&kpool_registry_lock);
	return pool;
}
EXPORT_SYMBOL_GPL(kpool_get);

void kpool_put(struct kpool *pool)
{
	if (IS_ERR_OR_NULL(pool))
		return;

	mutex_lock(&kpool_registry_lock);
	if (!WARN_ON(!pool->holders))
		pool->holders--;
	mutex_unlock(&kpool_registry_lock);
}
EXPORT_SYMBOL_GPL(kpool_put);

int kpool_shared_create(const char *name, const struct kpool_config *config,
			const char **why)
{
	return PTR_ERR_OR_ZERO(kpool_add(name, config, "", why));
}

int kpool_shared_shutdown(struct kpool *pool, bool now, const char **why)
{
	int err = 0;

	if (kpool_is_private(pool))
		return kpool_refuse(why, -EPERM, "only its module can stop a private pool");
	if (!strcmp(pool->name, KPOOL_DEFAULT_NAME))
		return kpool_refuse(why, -EBUSY, "the default pool runs until kpool is unloaded");

	/* Closed under the lock, so that no kpool_get() slips in. */
	mutex_lock(&kpool_registry_lock);
	if (pool->holders)
		err = kpool_refuse(why, -EBUSY, "a module holds the pool");
	else
		kpool_close(pool);
	mutex_unlock(&kpool_registry_lock);

	if (!err && now)
		kpool_stop(pool);
	return err;
}

/* Waits for threads to exit, but never for a task. */
int kpool_shared_destroy(struct kpool *pool, const char **why)
{
	int err = kpool_shared_shutdown(pool, false, why);

	if (err)
		return err;
	if (kpool_has_tasks(pool))
		return kpool_refuse(why, -EINPROGRESS, "the pool is shut down, but has tasks left");

	kpool_remove(pool);
	return 0;
}

static void kpool_visit_all(void (*visit)(struct kpool *pool))
{
	struct kpool *pool;
	unsigned long id;

	for (id = 0; (pool = kpool_find_from(&id)); id++) {
		visit(pool);
		kpool_unref(pool);
	}
}

static void kpool_restore_cpus(struct kpool *pool)
{
	mutex_lock(&pool->mutex);
	kpool_place_threads(pool);
	mutex_unlock(&pool->mutex);
}

static void kpool_hotplug_work(struct work_struct *work)
{
	kpool_visit_all(kpool_restore_cpus);
}

static DECLARE_WORK(kpool_hotplug, kpool_hotplug_work);

/*
 * The scheduler widens the affinity of a thread whose last CPU goes offline, and
 * never narrows it again. A work item keeps our mutexes out of the hotplug lock.
 */
static int kpool_cpu_online(unsigned int cpu)
{
	queue_work(kpool_chores_wq, &kpool_hotplug);
	return 0;
}

int kpool_registry_init(const struct kpool_config *default_config)
{
	const char *why;
	int ret;

	ret = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "kpool:online",
					kpool_cpu_online, NULL);
	if (ret < 0)
		return ret;
	kpool_hotplug_state = ret;

	ret = kpool_shared_create(KPOOL_DEFAULT_NAME, default_config, &why);
	if (ret) {
		pr_err("%s: %s\n", KPOOL_DEFAULT_NAME, why);
		kpool_registry_exit();
	}
	return ret;
}

static void kpool_abandon(struct kpool *pool)
{
	if (WARN(kpool_is_private(pool), "kpool: %s: %s never destroyed it\n",
		 pool->name, pool->module))
		pool->initial.terminated = NULL;
	kpool_stop(pool);
}

void kpool_registry_exit(void)
{
	cpuhp_remove_state_nocalls(kpool_hotplug_state);
	cancel_work_sync(&kpool_hotplug);

	kpool_visit_all(kpool_abandon);
	kpool_visit_all(kpool_remove);
}
