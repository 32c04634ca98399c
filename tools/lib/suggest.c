// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <sys/param.h>

#include "suggest.h"

#define LONGEST_WORD	64

/* Insertions, deletions, changes and swaps of neighbours that turn @a into @b. */
static unsigned int edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	unsigned char cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {};

	for (size_t i = 0; i <= a_length; i++) {
		for (size_t j = 0; j <= b_length; j++) {
			unsigned int best;

			if (!i || !j) {
				cost[i][j] = i + j;
				continue;
			}
			best = cost[i - 1][j - 1] + (tolower((unsigned char)a[i - 1]) !=
						     tolower((unsigned char)b[j - 1]));
			best = MIN(best, cost[i - 1][j] + 1U);
			best = MIN(best, cost[i][j - 1] + 1U);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				best = MIN(best, cost[i - 2][j - 2] + 1U);
			cost[i][j] = best;
		}
	}
	return cost[a_length][b_length];
}

void kpool_guess_offer(struct kpool_guess *guess, const char *candidate)
{
	size_t typed_length = strlen(guess->typed), length = strlen(candidate);
	unsigned int distance;
	bool near;

	if (typed_length > LONGEST_WORD || length > LONGEST_WORD)
		return;
	distance = edit_distance(guess->typed, typed_length, candidate, length);
	/* A part of a word, such as "max", is many edits away but plain enough. */
	near = distance <= (MAX(typed_length, length) + 1) / 3 ||
	       (typed_length > 2 && strcasestr(candidate, guess->typed));
	if (near && (!guess->nearest || distance < guess->distance)) {
		guess->nearest = candidate;
		guess->distance = distance;
	}
}

void kpool_guess_append(const struct kpool_guess *guess, struct kpool_error *error)
{
	if (guess->nearest)
		kpool_error_append(error, " (did you mean '%s'?)", guess->nearest);
}
