/* SPDX-License-Identifier: GPL-2.0 */
/* What a config asks of the pools as they are: one change for each, checked before any is made. */
#ifndef KPOOL_LIB_PLAN_H
#define KPOOL_LIB_PLAN_H

#include "step.h"

/* Starts zeroed, and points into its config. */
struct kpool_plan {
	struct kpool_step *steps;	/* by name */
	int count;
	int *unmatched;			/* the index of each section that reaches no pool */
	int unmatched_count;
};

/* Changes nothing. If @only is not NULL, the plan covers just the pool of that name. */
int kpool_plan_make(struct kpool_plan *plan, struct kpool_client *client,
		    const struct kpool_conf *conf, const char *only, struct kpool_fault *fault);

/*
 * Takes the steps, and amends those whose pool has come or gone meanwhile. If one fails,
 * those before it are taken back, and the error also says how that went.
 */
int kpool_plan_commit(struct kpool_plan *plan, struct kpool_client *client,
		      struct kpool_fault *fault);

void kpool_plan_free(struct kpool_plan *plan);

#endif
