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

#define KPOOL_BUCKET_UNIT_BITS	6
#define KPOOL_BUCKET_STEP_BITS	4
#define KPOOL_BUCKET_STEPS	(1U << KPOOL_BUCKET_STEP_BITS)
#define KPOOL_BUCKET_LINEAR_NS	(KPOOL_BUCKET_STEPS << KPOOL_BUCKET_UNIT_BITS)
#define KPOOL_BUCKET_END_BITS	40
#define KPOOL_BUCKETS		496

static inline unsigned int kpool_bucket_of(__u64 ns)
{
	unsigned int top_bit = 63 ^ __builtin_clzll(ns | KPOOL_BUCKET_LINEAR_NS);
	unsigned int shift = top_bit - KPOOL_BUCKET_STEP_BITS;

	if (__builtin_expect(top_bit >= KPOOL_BUCKET_END_BITS, 0))
		return KPOOL_BUCKETS - 1;
	return (shift - KPOOL_BUCKET_UNIT_BITS) * KPOOL_BUCKET_STEPS + (unsigned int)(ns >> shift);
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
