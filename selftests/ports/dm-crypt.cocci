// SPDX-License-Identifier: GPL-2.0
//
// What the general rules leave of dm-crypt.

// It collects its flags in a variable, which becomes the configuration of both pools.
// The cipher computes, so a worker for each CPU is enough.
@flags@
identifier variable;
expression high_priority;
@@
- unsigned int variable;
+ struct kpool_config config;
  ...
- variable = WQ_MEM_RECLAIM | WQ_SYSFS;
+ kpool_config_init(&config);
+ config.flags = KPOOL_RECLAIM;
+ config.max_workers = min_t(int, num_online_cpus(), KPOOL_WORKERS_MAX);
+ config.growth = KPOOL_GROWTH_WORKERS_FIRST;
  if (high_priority)
-	variable |= WQ_HIGHPRI;
+	config.nice = MIN_NICE;

// A pool is not per CPU, so same_cpu_crypt, which is only about speed, has no effect.
@@
expression queue, bits;
expression list bound, unbound;
@@
- if (test_bit(DM_CRYPT_SAME_CPU, bits)) {
-	queue = alloc_workqueue(bound);
- } else {
	queue = alloc_workqueue(unbound);
- }

// Its clean-up can take an ERR_PTR(), since kpool_destroy() does.
@depends on flags@
expression queue, name, wq_flags, active;
expression list args;
statement failed;
@@
- queue = alloc_workqueue(name, wq_flags, active, args);
+ queue = kpool_create_unique(&config, name, args);
  if (
-	!queue
+	IS_ERR(queue)
  ) failed

// With no_read_workqueue it needs only to get out of a hard interrupt, as a pool does.
@@
symbol system_bh_wq;
@@
- system_bh_wq
+ cc->crypt_queue
