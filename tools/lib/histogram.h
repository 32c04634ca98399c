/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KPOOL_LIB_HISTOGRAM_H
#define KPOOL_LIB_HISTOGRAM_H

#include <stdint.h>

#include <kpool_histogram.h>

struct kpool_histogram {
	uint64_t sum_ns;
	uint64_t max_ns;
	uint64_t buckets[KPOOL_BUCKETS];
};

void kpool_histogram_add(struct kpool_histogram *sum, const struct kpool_histogram *part);
/*
 * Leaves what @histogram has gained since @earlier. The max is exact if it is a
 * new record or of a single task. Else it is a bound, less than a bucket too high.
 */
void kpool_histogram_subtract(struct kpool_histogram *histogram,
			      const struct kpool_histogram *earlier);
uint64_t kpool_histogram_count(const struct kpool_histogram *histogram);

/* Both are 0 for an empty histogram. p99.9 is a @permille of 999. */
uint64_t kpool_histogram_mean(const struct kpool_histogram *histogram);
uint64_t kpool_histogram_percentile(const struct kpool_histogram *histogram,
				    unsigned int permille);

#endif
