/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The buckets of a wait or run histogram.
 *
 * The first 16 are 64 ns wide and reach 1024 ns. From there each power of two
 * is cut into 16, so the middle of a bucket is within 3.4% of any time in it.
 * The last one also takes everything from 2^40 ns, about 18 minutes, upward.
 */
#ifndef _UAPI_KPOOL_HISTOGRAM_H
#define _UAPI_KPOOL_HISTOGRAM_H

#include <linux/types.h>

#define KPOOL_BUCKETS		496
#define KPOOL_BUCKET_UNIT_BITS	6
#define KPOOL_BUCKET_STEP_BITS	4
#define KPOOL_BUCKET_STEPS	(1U << KPOOL_BUCKET_STEP_BITS)

static inline unsigned int kpool_bucket_of(__u64 ns)
{
	__u64 units = ns >> KPOOL_BUCKET_UNIT_BITS;
	unsigned int shift = 63 - KPOOL_BUCKET_STEP_BITS -
			     __builtin_clzll(units | KPOOL_BUCKET_STEPS);
	unsigned int bucket = shift * KPOOL_BUCKET_STEPS +
			      (unsigned int)(units >> shift);

	return bucket < KPOOL_BUCKETS ? bucket : KPOOL_BUCKETS - 1;
}

/* The least time in @bucket. It ends where @bucket + 1 starts. */
static inline __u64 kpool_bucket_start_ns(unsigned int bucket)
{
	unsigned int octave = bucket / KPOOL_BUCKET_STEPS;
	unsigned int shift = octave ? octave - 1 : 0;
	__u64 units = bucket - shift * KPOOL_BUCKET_STEPS;

	return units << (shift + KPOOL_BUCKET_UNIT_BITS);
}

#endif /* _UAPI_KPOOL_HISTOGRAM_H */
