/* SPDX-License-Identifier: GPL-2.0 */
/* What limits a pool, and the settings that would lift that. */
#ifndef KPOOL_LIB_ADVICE_H
#define KPOOL_LIB_ADVICE_H

#include "survey.h"

/* The gravest first. */
enum kpool_finding {
	KPOOL_HUNG_TASK,
	KPOOL_COMPUTING,
	KPOOL_QUEUE_HIDES_MAX,
	KPOOL_TOO_FEW_WORKERS,
	KPOOL_BURSTS,
	KPOOL_MIXED_TASKS,
	KPOOL_FINDINGS
};

/* Points into its survey. A pool with no finding is healthy. */
struct kpool_advice {
	bool found[KPOOL_FINDINGS];
	int hung;			/* that many workers, from the survey's first */
	double arrivals;		/* a second */
	uint64_t run_ns;		/* of the mean arrival */
	double demand;			/* the workers that those would keep busy */
	const struct kpool_task_figures *heaviest;	/* takes the most worker time, or NULL */
	const struct kpool_task_figures *victim;	/* is quick, but waits behind that */
	struct kpool_settings change;	/* none given if no setting helps */
};

void kpool_advise(const struct kpool_survey *survey, struct kpool_advice *advice);

#endif
