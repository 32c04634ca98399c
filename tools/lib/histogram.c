// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "histogram.h"

void kpool_histogram_add(struct kpool_histogram *sum, const struct kpool_histogram *part)
{
	sum->sum_ns += part->sum_ns;
	sum->max_ns = MAX(sum->max_ns, part->max_ns);
	for (unsigned int i = 0; i < KPOOL_BUCKETS; i++)
		sum->buckets[i] += part->buckets[i];
}

void kpool_histogram_subtract(struct kpool_histogram *histogram,
			      const struct kpool_histogram *earlier)
{
	unsigned int end = 0;

	histogram->sum_ns -= earlier->sum_ns;
	for (unsigned int i = 0; i < KPOOL_BUCKETS; i++) {
		histogram->buckets[i] -= earlier->buckets[i];
		if (histogram->buckets[i])
			end = i + 1;
	}
	/* A new record is within both bounds, and so stays. The last bucket has no end. */
	if (end < KPOOL_BUCKETS)
		histogram->max_ns = MIN(histogram->max_ns, kpool_bucket_start_ns(end));
	histogram->max_ns = MIN(histogram->max_ns, histogram->sum_ns);
}

uint64_t kpool_histogram_count(const struct kpool_histogram *histogram)
{
	uint64_t count = 0;

	for (unsigned int i = 0; i < KPOOL_BUCKETS; i++)
		count += histogram->buckets[i];
	return count;
}

uint64_t kpool_histogram_mean(const struct kpool_histogram *histogram)
{
	uint64_t count = kpool_histogram_count(histogram);

	/* On a busy pool the sum can be read a task ahead of the buckets. */
	return count ? MIN(histogram->sum_ns / count, histogram->max_ns) : 0;
}

uint64_t kpool_histogram_percentile(const struct kpool_histogram *histogram,
				    unsigned int permille)
{
	uint64_t rank = howmany(kpool_histogram_count(histogram) * permille, 1000);
	uint64_t seen = 0, middle;
	unsigned int i;

	if (!rank)
		return 0;
	for (i = 0; i < KPOOL_BUCKETS - 1; i++) {
		seen += histogram->buckets[i];
		if (seen >= rank)
			break;
	}
	middle = (kpool_bucket_start_ns(i) + kpool_bucket_start_ns(i + 1)) / 2;
	return MIN(middle, histogram->max_ns);
}
