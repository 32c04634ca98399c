/* SPDX-License-Identifier: GPL-2.0 */
/* What storm.c shares with the files that have a storm for each kind of task. */
#ifndef _KPOOL_TEST_STORM_H
#define _KPOOL_TEST_STORM_H

#include "test.h"

#define STORM_JOBS	32

struct storm_kind {
	unsigned int job_kind;
	/* Optional: before the first act, and after the last. */
	void (*begin)(void);
	void (*end)(void);
	/* In any context that @allowed, a set of submit flags, fits. */
	void (*offer)(unsigned int allowed);
	void (*withdraw)(void);
	/* Each of these has threads of its own. */
	void (*waits[2])(void);
};

extern struct storm {
	const struct storm_kind *kind;
	struct kpool *pool;
	struct job *jobs;
	/* For each job, with a meaning that is up to the kind. */
	atomic_t marks[STORM_JOBS];
	bool closing, calm;

	/* Of the results that check_result() has seen. */
	atomic_t ran, errors, found_full;
} *storm;

unsigned int roll(unsigned int sides);
struct job *any_job(void);
atomic_t *mark_of(struct job *job);
unsigned int any_flags(unsigned int allowed);
void check_result(int result, struct job *job, unsigned int flags);
/* @accepted was read before a wait, so at least that many submits must be over. */
void check_waited(const char *what, struct job *job, int accepted);
void run_storm(const struct storm_kind *kind, int (*close)(struct kpool *pool),
	       unsigned int pool_flags);
/* One that ends in a shutdown, and one in a stop. */
void run_storms(const struct storm_kind *kind);

/* storm_future.c */
void every_future_ends_once(void);
void every_member_of_a_group_ends_once(void);

#endif /* _KPOOL_TEST_STORM_H */
