// SPDX-License-Identifier: GPL-2.0
//
// Allocation. Only an assignment whose flags are spelt out is converted.

@initialize:python@
@@
POOL_FLAGS = {
	"__WQ_ORDERED": "KPOOL_ORDERED",
	"WQ_MEM_RECLAIM": "KPOOL_RECLAIM",
	"WQ_FREEZABLE": "KPOOL_FREEZABLE",
}
# These are no promise to the driver, or one that every pool keeps.
OTHER_FLAGS = {"0", "WQ_UNBOUND", "WQ_PERCPU", "WQ_HIGHPRI", "WQ_CPU_INTENSIVE", "WQ_SYSFS",
	       "WQ_POWER_EFFICIENT"}
DEFAULT_ACTIVE = "256"
NOT_GIVEN = "KPOOL_NOT_GIVEN"

def most_workers(flags, active):
	if active in ("0", "WQ_DFL_ACTIVE"):
		return DEFAULT_ACTIVE
	if active.isdigit() and "WQ_UNBOUND" in flags:
		return str(min(int(active), 512))
	if active == "1":
		return "min_t(int, num_online_cpus(), KPOOL_WORKERS_MAX)"
	if not active.isdigit():
		active = f"(({active}) ?: {DEFAULT_ACTIVE})"
	if "WQ_UNBOUND" not in flags:
		active += " * num_online_cpus()"
	return f"min_t(int, {active}, KPOOL_WORKERS_MAX)"

@@
expression queue, name, flags;
expression list args;
@@
  queue =
(
- create_workqueue(name)
+ alloc_workqueue("%s", WQ_MEM_RECLAIM, 1, name)
|
- create_singlethread_workqueue(name)
+ alloc_workqueue("%s", WQ_MEM_RECLAIM | __WQ_ORDERED | WQ_UNBOUND, 1, name)
|
- create_freezable_workqueue(name)
+ alloc_workqueue("%s", WQ_MEM_RECLAIM | WQ_FREEZABLE | WQ_UNBOUND, 1, name)
|
- alloc_ordered_workqueue(name, flags, args)
+ alloc_workqueue(name, flags | __WQ_ORDERED | WQ_UNBOUND, 1, args)
)
  ;

@old@
expression queue, name, wq_flags, active;
@@
queue = alloc_workqueue(name, wq_flags, active, ...);

@script:python new@
text << old.wq_flags;
active << old.active;
pool_flags;
pool_workers;
pool_growth;
pool_nice;
@@
flags = {flag.strip(" ()") for flag in text.split("|")}
cocci.include_match(flags <= OTHER_FLAGS | POOL_FLAGS.keys())

# Older kernels order such a queue, and drivers rely on it.
if "WQ_UNBOUND" in flags and active == "1":
	flags.add("__WQ_ORDERED")
ordered = "__WQ_ORDERED" in flags

coccinelle.pool_flags = cocci.make_expr(
	" | ".join(POOL_FLAGS[flag] for flag in POOL_FLAGS if flag in flags) or NOT_GIVEN)
coccinelle.pool_workers = cocci.make_expr(NOT_GIVEN if ordered else most_workers(flags, active))
# Nothing here tells whether the tasks sleep or compute, and this suits both.
coccinelle.pool_growth = cocci.make_expr(NOT_GIVEN if ordered else "KPOOL_GROWTH_AUTO")
coccinelle.pool_nice = cocci.make_expr("MIN_NICE" if "WQ_HIGHPRI" in flags else NOT_GIVEN)

// The driver goes on testing for NULL, wherever it does so.
@@
expression queue, name, old.wq_flags, old.active;
expression new.pool_flags, new.pool_workers, new.pool_growth, new.pool_nice;
expression list args;
symbol kpool, kpool_config;
@@
- queue = alloc_workqueue(name, wq_flags, active, args);
+ {
+	struct kpool_config kpool_config;
+	struct kpool *kpool;
+
+	kpool_config_init(&kpool_config);
+	kpool_config.flags = pool_flags;
+	kpool_config.max_workers = pool_workers;
+	kpool_config.growth = pool_growth;
+	kpool_config.nice = pool_nice;
+	kpool = kpool_create_unique(&kpool_config, name, args);
+	queue = IS_ERR(kpool) ? NULL : kpool;
+ }

@@
identifier setting;
@@
- kpool_config.setting = KPOOL_NOT_GIVEN;
