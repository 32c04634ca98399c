/* SPDX-License-Identifier: GPL-2.0 */
/* A pool's figures, and those of each task name in it. */
#ifndef _KPOOL_FIGURES_H
#define _KPOOL_FIGURES_H

#include <kpool_histogram.h>

#include "queue.h"

#define KPOOL_NAMES_MAX		64
#define KPOOL_NAME_CACHE_SIZE	64

struct kpool_histogram {
	u64 sum_ns;
	u64 max_ns;
	u64 buckets[KPOOL_BUCKETS];
};

/* R. Workers hold that lock between tasks anyway, so one copy serves all CPUs. */
struct kpool_times {
	struct kpool_histogram wait;
	struct kpool_histogram run;
	u64 failed;
};

/*
 * Slots exist from the start, so that a name which is only ever refused still
 * shows. Its times, far larger, are allocated when it first runs.
 */
struct kpool_name {
	char name[KPOOL_TASK_NAME_MAX + 1];	/* R, then fixed */
	u64 rejected;				/* R */
	u64 dropped;				/* R */
	struct kpool_times *times;		/* R, then fixed */
};

/* R */
struct kpool_names {
	u32 cached_ids[KPOOL_NAME_CACHE_SIZE];	/* of task types... */
	u8 cached_slots[KPOOL_NAME_CACHE_SIZE];	/* ...and where each counts */
	u8 modules[1 + KPOOL_NAMES_MAX];	/* of each slot; see kpool_name_module() */
	unsigned int used;
	struct kpool_name slots[1 + KPOOL_NAMES_MAX];	/* "other" comes first */
};

struct kpool_figure {
	const char *name;
	u16 attr;
	u16 offset;	/* in struct kpool_stats */
};

#define KPOOL_NR_FIGURES	(KPOOL_A_FIGURES_MAX - KPOOL_A_FIGURES_PAD)

extern const struct kpool_figure kpool_figures[KPOOL_NR_FIGURES];

static inline u64 kpool_figure_value(const struct kpool_figure *figure,
				     const struct kpool_stats *stats)
{
	return *(const u64 *)((const char *)stats + figure->offset);
}

struct kpool_names *kpool_names_new(void);
void kpool_names_free(struct kpool_names *names);
struct kpool_name *kpool_name_of(struct kpool *pool, struct kpool_task_type *type);
const char *kpool_name_module(const struct kpool *pool, const struct kpool_name *name);
struct kpool_times *kpool_name_times(struct kpool *pool, struct kpool_name *name);
u64 kpool_histogram_count(const struct kpool_histogram *histogram);
bool kpool_name_read(struct kpool *pool, unsigned int slot,
		     struct kpool_name *name, struct kpool_times *times);

static inline void kpool_count_drop(struct kpool *pool, struct kpool_name *name)
{
	pool->dropped++;
	name->dropped++;
}

static __always_inline void kpool_histogram_add(struct kpool_histogram *histogram,
						u64 ns)
{
	histogram->sum_ns += ns;
	if (unlikely(ns > histogram->max_ns))
		histogram->max_ns = ns;
	histogram->buckets[kpool_bucket_of(ns)]++;
}

static __always_inline void kpool_count_run(struct kpool_times *times,
					    u64 wait_ns, u64 run_ns)
{
	kpool_histogram_add(&times->wait, wait_ns);
	kpool_histogram_add(&times->run, run_ns);
}

#endif /* _KPOOL_FIGURES_H */
