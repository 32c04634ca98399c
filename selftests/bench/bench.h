/* SPDX-License-Identifier: GPL-2.0 */
/*
 * kpool_bench takes one sample a request. The mutex in main.c admits one request
 * at a time, and so guards every static variable here that says nothing else.
 */
#ifndef _KPOOL_BENCH_H
#define _KPOOL_BENCH_H

#include <linux/atomic.h>
#include <linux/cache.h>
#include <linux/kthread.h>
#include <linux/workqueue.h>

#include <kpool.h>

#define BENCH_PRODUCERS_MAX	8
#define BENCH_BULK		64U
#define BENCH_POOLS_MAX		4096

enum bench_body {
	BENCH_EMPTY,
	BENCH_COMPUTE,	/* about 4 us of arithmetic */
	BENCH_SLEEP,	/* 1 ms */
	BENCH_CRUNCH,	/* about 100 us of arithmetic */
	BENCH_MIXED,	/* that, and then the sleep */
	BENCH_FLIP,	/* a batch of each of those two parts in turn */
	BENCH_STAMP,	/* notes how long ago it was submitted */
	BENCH_GATE,	/* occupies its worker until bench_gate_open() */
};

/* Constant once parsed. The words of a request have the names of these fields. */
struct bench_shape {
	const struct bench_peer *peer;
	const struct bench_scheme *scheme;	/* NULL for plain tasks */
	enum bench_body body;
	unsigned int producers;
	unsigned int tasks;	/* for each producer */
	unsigned int batch;	/* it waits for its tasks after this many; 0 is all */
	unsigned int gap_us;	/* it sleeps this long before each submit */
	unsigned int workers;	/* 0 leaves it to the peer */
	unsigned int hold;	/* 1: no task of a batch starts until all are queued */
	unsigned int block;	/* 1: kpool keeps its default bound, and blocks */
	unsigned int bulk;	/* 1: kpool gets its tasks by kpool_submit_batch() */
	unsigned int grow;	/* kpool has growth = auto, up to this many workers */
	unsigned int idle_ms;	/* watch the idle pool this long afterwards */
	unsigned int pools;	/* run no load, but weigh this many idle pools */
	unsigned int keep;	/* run no load, but have this many idle pools from now on */
	unsigned int clock;	/* 1: time each submit */
};

/* Each is submitted once. All peers get the same size, and so the same misses. */
struct bench_item {
	union {
		struct kpool_task task;
		struct work_struct work;
		struct kthread_work kwork;
	};
	atomic_t state;		/* see item.c */
	u32 ns;			/* the producer's, but the task's while it is out */
} ____cacheline_aligned;

/* One set-up of one way to run tasks. One peer is open at a time. */
struct bench_peer {
	const char *name;
	int (*open)(const struct bench_shape *shape);
	void (*close)(void);
	void (*init)(struct bench_item *item);
	/* @n counts the caller's submits, for peers that deal tasks out in turn. */
	int (*submit)(struct bench_item *item, unsigned int n);
	bool serial;		/* one task at a time, whatever the shape asks */
};

/* Another kind of task, for kpool or a workqueue and one producer. */
struct bench_scheme {
	const char *name;
	int (*open)(const struct bench_shape *shape);
	/* Sees @count of them through. Returns false if any went wrong. */
	bool (*batch)(unsigned int count);
	void (*close)(void);	/* may be NULL */
};

extern const struct bench_scheme bench_futures, bench_timers;

/* main.c */
void bench_report(const char *key, s64 value);

/* peers.c. The open peer is the pool, or the workqueue, or with both NULL neither. */
extern struct kpool *bench_pool;
extern struct workqueue_struct *bench_wq;
int bench_pool_submit_many(struct bench_item *items, unsigned int count);
const struct bench_peer *bench_peer_find(const char *name);

/* item.c */
void bench_calibrate(void);
void bench_set_body(enum bench_body body);
void bench_item_run(struct bench_item *item);
void bench_item_abandon(struct bench_item *item);
void bench_item_await(struct bench_item *item, unsigned int producer);
bool bench_item_ran_once(struct bench_item *item);
void bench_gate_close(void);
void bench_gate_await(unsigned int tasks);
void bench_gate_open(void);

/* One kind of measurement each. */
int bench_load(const struct bench_shape *shape);
int bench_idle(unsigned int ms);
int bench_memory(unsigned int count);

/* memory.c. Makes or destroys idle pools, each of which has run a task, until there are @count. */
int bench_keep_pools(unsigned int count);

#endif /* _KPOOL_BENCH_H */
