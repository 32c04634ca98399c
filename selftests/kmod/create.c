// SPDX-License-Identifier: GPL-2.0
/* Making and finding pools, and what one costs while it has nothing to do. */
#include "test.h"

static void names_follow_the_pattern(void)
{
	static const char *const good[] = { "a", "9", "_", "Az09_.:-" };
	static const char *const bad[] = {
		"", ".", "..", ".a", "-a", ":a", "a b", "a/b", "a\n", "a%s", "caf\xe9",
	};
	int i;

	for (i = 0; i < ARRAY_SIZE(good); i++)
		require(!creation_error(good[i], 0, ""), HERE, "refused '%s'", good[i]);
	for (i = 0; i < ARRAY_SIZE(bad); i++)
		require(creation_error(bad[i], 0, "") == -EINVAL, HERE, "no -EINVAL for '%s'",
			bad[i]);
}

static void names_end_at_48_bytes(void)
{
	char name[50] = "";

	memset(name, 'n', 48);
	CHECK_EQ(creation_error(name, 0, ""), 0);
	name[48] = 'n';
	CHECK_EQ(creation_error(name, 0, ""), -EINVAL);
}

static void name_is_taken_until_destroy(void)
{
	struct kpool *pool = new_pool("");

	CHECK_EQ(creation_error("default", 0, ""), -EEXIST);
	CHECK_EQ(creation_error("test0", 0, ""), -EEXIST);
	CHECK_EQ(kpool_shutdown(pool), 0);
	CHECK_EQ(kpool_await_termination(pool, PATIENCE), 0);
	CHECK_EQ(creation_error("test0", 0, ""), -EEXIST);
	destroy_pool(pool);
	CHECK_EQ(creation_error("test0", 0, ""), 0);
}

static void destroy_unique(void *pool)
{
	kpool_destroy(pool);
}

static void check_unique(const char *wanted, const char *given)
{
	struct kpool *pool = kpool_create_unique(NULL, "%s", wanted);

	CHECK(!IS_ERR(pool));
	defer(destroy_unique, pool);
	require(creation_error(given, 0, "") == -EEXIST, HERE, "'%s' is not '%s'", wanted, given);
}

static void unique_name_is_mended_cut_and_numbered(void)
{
	char wanted[60] = "", given[49] = "";

	check_unique("-a/b c", "_a_b_c");
	check_unique("-a/b c", "_a_b_c.2");
	check_unique("_a_b_c", "_a_b_c.3");

	memset(wanted, 'n', 59);
	memset(given, 'n', 48);
	check_unique(wanted, given);
	memcpy(given + 46, ".2", 2);
	check_unique(wanted, given);
}

static void bad_settings_make_no_pool(void)
{
	static const char *const bad[] = {
		"core_workers=-1", "max_workers=0", "max_workers=4097", "queue_capacity=-1",
		"queue_capacity=16777217", "keepalive_ms=-1", "nice=20", "rt_priority=100",
		"core_workers=9 max_workers=5", "core_timeout=1 keepalive_ms=0",
		"max_workers=9 worker_limit=8", "queue_capacity=9 queue_limit=8",
		"reject_policy=custom",
	};
	int i, err;

	for (i = 0; i < ARRAY_SIZE(bad); i++) {
		err = creation_error("test", 0, bad[i]);
		require(err == -EINVAL || err == -ERANGE, HERE, "%d for %s", err, bad[i]);
	}
	CHECK_EQ(creation_error("test", 0, ""), 0);
}

static void no_config_means_the_defaults(void)
{
	int core = min(num_online_cpus(), 8U), most = min(4 * num_online_cpus(), 256U);
	struct kpool *pool = try_pool("test", NULL);

	CHECK(!IS_ERR(pool));
	add_jobs(pool, core + 1024, HELD);
	CHECK_EQ(figures(pool).workers, core);
	add_jobs(pool, most - core, HELD);
	CHECK_EQ(figures(pool).workers, most);
	CHECK_EQ(submit(new_job(pool, DROPPABLE), KPOOL_MAY_SLEEP | KPOOL_MAY_RUN), -EBUSY);
}

static void workers_start_on_demand_and_bear_the_name(void)
{
	struct kpool *pool = new_pool("core_workers=2");

	SETTLES(pool, "workers=0 peak_workers=0");
	CHECK_EQ(take_census("kpool/test0/").threads, 0);
	add_jobs(pool, 2, HELD);
	SETTLES(pool, "workers=2 active=2");
	CHECK_EQ(take_census("kpool/test0/").threads, 2);
}

static void idle_workers_neither_wake_nor_add_load(void)
{
	struct kpool *pool = new_pool("core_workers=2 max_workers=4 queue_capacity=0");
	struct census before;

	add_jobs(pool, 4, HELD);
	release_all();
	SETTLES(pool, "workers=4 completed=4");

	before = take_census(WORKER_PREFIX);
	CHECK_EQ(before.threads, 4);
	CHECK_EQ(before.loading, 0);
	msleep(1200);
	CHECK_EQ(take_census(WORKER_PREFIX).switches, before.switches);
}

static void task_fits_a_cache_line(void)
{
	CHECK(sizeof(struct kpool_task) <= 64);
}

static void reclaim_worker_exists_from_creation(void)
{
	struct kpool *pool = flagged_pool(KPOOL_RECLAIM, "core_workers=0");

	/* No waiting: the next allocation may already be the one that fails. */
	CHECK_EQ(take_census("kpool/test0/").threads, 1);
	SETTLES(pool, "workers=1");
}

static void reclaim_worker_outlasts_every_setting(void)
{
	struct kpool *pool = flagged_pool(KPOOL_RECLAIM, "core_workers=3 max_workers=3");

	add_jobs(pool, 3, HELD);
	SETTLES(pool, "workers=3 active=3");
	release_all();
	SET(pool, "core_timeout=1 keepalive_ms=1");
	SETTLES(pool, "workers=1 completed=3");
	SET(pool, "core_workers=0 core_timeout=0 keepalive_ms=0");
	add_job(pool, PLAIN);
	SETTLES(pool, "workers=1 completed=4");
	AWAIT(take_census("kpool/test0/").threads == 1);
}

static void get_finds_only_shared_pools(void)
{
	new_pool("");
	CHECK_EQ(PTR_ERR(kpool_get("test0")), -EPERM);
	CHECK_EQ(PTR_ERR(kpool_get("absent")), -ENOENT);
}

static void holder_cannot_close_a_shared_pool(void)
{
	struct kpool *pool = hold_pool("default");
	struct job *job;

	CHECK_EQ(kpool_shutdown(pool), -EBUSY);
	CHECK_EQ(kpool_shutdown_now(pool), -EBUSY);
	job = add_job(pool, PLAIN);
	AWAIT(has_run(job));
}

static void sleepers_do_not_stall_the_default_pool(void)
{
	struct kpool *pool = hold_pool("default");
	struct job *job;

	add_jobs(pool, min(num_online_cpus(), 8U) + 1, HELD);
	job = add_job(pool, PLAIN);
	AWAIT(has_run(job));
}

static int put_default(struct call *call)
{
	kpool_put(kpool_get("default"));
	return 0;
}

static void put_waits_for_no_task(void)
{
	struct job *job = add_job(hold_pool("default"), HELD);

	AWAIT(in_callback(job));
	result_of(start_call(put_default, NULL, 0));
	CHECK(in_callback(job));
}

static void failed_create_or_get_needs_no_care(void)
{
	struct kpool *unmade = kpool_create("", NULL), *unfound = kpool_get("absent");

	CHECK(IS_ERR(unmade) && IS_ERR(unfound));
	kpool_destroy(unmade);
	kpool_destroy(NULL);
	kpool_put(unfound);
	kpool_put(NULL);
}

const struct test_case create_cases[] = {
	CASE(names_follow_the_pattern),
	CASE(names_end_at_48_bytes),
	CASE(name_is_taken_until_destroy),
	CASE(unique_name_is_mended_cut_and_numbered),
	CASE(bad_settings_make_no_pool),
	CASE(no_config_means_the_defaults),
	CASE(workers_start_on_demand_and_bear_the_name),
	CASE(idle_workers_neither_wake_nor_add_load),
	CASE(task_fits_a_cache_line),
	CASE(reclaim_worker_exists_from_creation),
	CASE(reclaim_worker_outlasts_every_setting),
	CASE(get_finds_only_shared_pools),
	CASE(holder_cannot_close_a_shared_pool),
	CASE(sleepers_do_not_stall_the_default_pool),
	CASE(put_waits_for_no_task),
	CASE(failed_create_or_get_needs_no_care),
	{}
};
