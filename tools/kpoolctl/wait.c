// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>
#include <time.h>

#include "kpoolctl.h"

/* A short job is seen to end at once, and a long one costs next to nothing. */
#define FIRST_PAUSE_NS	500000L
#define LAST_PAUSE_NS	100000000L

bool pause_between_polls(long *pause_ns, const sigset_t *signals)
{
	struct timespec pause = { .tv_nsec = MAX(*pause_ns, FIRST_PAUSE_NS) };

	*pause_ns = MIN(pause.tv_nsec * 3 / 2, LAST_PAUSE_NS);
	if (signals)
		return sigtimedwait(signals, NULL, &pause) > 0;
	nanosleep(&pause, NULL);
	return false;
}
