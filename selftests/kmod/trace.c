// SPDX-License-Identifier: GPL-2.0
/* Replays one of selftests/data/jdk-traces, whose README has the format. */
#include "test.h"

static struct kpool *take_step(struct kpool *pool, char *step, const char *where)
{
	const char *verb = strsep(&step, " ");

	if (!strcmp(verb, "create"))
		return new_pool(step ?: "");

	require(pool, where, "no pool yet");
	if (!strcmp(verb, "set"))
		SET(pool, step ?: "");
	else if (!strcmp(verb, "prestart"))
		CHECK_EQ(kpool_prestart(pool), 0);
	else if (!strcmp(verb, "submit"))
		submit(new_job(pool, HELD | DROPPABLE), KPOOL_MAY_RUN);
	else if (!strcmp(verb, "release"))
		release_one();
	else
		require(false, where, "unknown operation %s", verb);
	return pool;
}

static void replay(void)
{
	char *text = case_input(), *line, *step;
	struct kpool *pool = NULL;
	char where[16];
	int steps = 0;

	while ((line = strsep(&text, "\n"))) {
		snprintf(where, sizeof(where), "line %d", ++steps);
		step = strsep(&line, "|");
		require(line, where, "no figures");
		pool = take_step(pool, step, where);
		settles(pool, line, where);
	}
	report("%d steps\n", steps);
}

const struct test_case trace_cases[] = {
	CASE(replay),
	{}
};
