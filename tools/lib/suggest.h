/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KPOOL_LIB_SUGGEST_H
#define KPOOL_LIB_SUGGEST_H

#include "failure.h"

/* Finds what a misspelt word was meant to be. Set @typed, and zero the rest. */
struct kpool_guess {
	const char *typed;
	const char *nearest;	/* NULL while no candidate is near */
	unsigned int distance;
};

void kpool_guess_offer(struct kpool_guess *guess, const char *candidate);

/* Appends "did you mean", if any candidate was near. */
void kpool_guess_append(const struct kpool_guess *guess, struct kpool_error *error);

#endif
