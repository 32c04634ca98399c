/* SPDX-License-Identifier: GPL-2.0 */
/* The load-* requests. A client has one load at most. */
#ifndef KPOOL_LIB_LOAD_H
#define KPOOL_LIB_LOAD_H

#include <stdint.h>

#include "client.h"
#include "schema.h"

/* A @count or @rate of 0 and a @name of NULL leave it to the kernel. */
struct kpool_load {
	const char *pool;
	const char *name;
	enum kpool_load_kind kind;
	uint64_t time_ns;
	int count;
	int rate;
};

struct kpool_load_progress {
	bool submitting;
	int error;	/* the errno that ended the submits early, or 0 */
	uint64_t submitted, completed, rejected, caller_ran, dropped, cancelled;
	uint64_t unfinished;
};

int kpool_load_start(struct kpool_client *client, const struct kpool_load *load);
int kpool_load_get(struct kpool_client *client, struct kpool_load_progress *progress);
int kpool_load_cancel(struct kpool_client *client);

#endif
