/* SPDX-License-Identifier: GPL-2.0 */
/* What a config asks of one pool. */
#ifndef KPOOL_LIB_STEP_H
#define KPOOL_LIB_STEP_H

#include "config.h"
#include "pool.h"

enum kpool_action {
	KPOOL_LEAVE,
	KPOOL_SET,
	KPOOL_CREATE,
};

struct kpool_step {
	/* As it was found. One that does not exist has a name, and if it is to, the defaults. */
	struct kpool_pool pool;
	bool exists;
	/* The last section to match the pool, to have a create key, and to give each setting. */
	const struct kpool_section *section, *creator, *givers[KPOOL_A_SETTINGS_MAX + 1];

	/* From kpool_step_judge(). */
	enum kpool_action action;
	struct kpool_settings change, result;
};

/* Lays @section over those added before, which come before it in the same config. */
void kpool_step_add(struct kpool_step *step, const struct kpool_section *section);

/* Works out the change, and has the kernel check it. */
int kpool_step_judge(struct kpool_step *step, struct kpool_client *client,
		     struct kpool_fault *fault);

/* Whether the step alters a setting, or for a new pool gives it or pulls it along. */
bool kpool_step_alters(const struct kpool_step *step, const struct kpool_setting *setting);

/* Turns @cause, the kernel's refusal of the step, into a fault at the line behind it. */
int kpool_step_blame(const struct kpool_step *step, int err, const struct kpool_error *cause,
		     struct kpool_fault *fault);

#endif
