// SPDX-License-Identifier: GPL-2.0
//
// The calls on work items and queues. Wherever "pool" is an argument of the old
// call, pools.cocci has put it there.

@init@
expression item, pool;
identifier run;
@@
(
INIT_WORK(item, run);
|
INIT_DELAYED_WORK(pool, item, run);
)

@script:python names@
run << init.run;
task_type;
task_name;
@@
TASK_NAME_MAX = 31
coccinelle.task_type = cocci.make_ident(run + "_type")
coccinelle.task_name = cocci.make_expr(f'"{run[:TASK_NAME_MAX]}"')

// The type is static, and defined here because the callback is sure to be declared here.
// It has no drop callback, so no setting can lose the task.
@@
expression item, pool, names.task_name;
identifier init.run, names.task_type;
local idexpression pointer;
@@
(
  INIT_WORK(item, pointer);
|
- INIT_WORK(item, run);
+ {
+	DEFINE_KPOOL_TASK_TYPE(task_type, task_name, run, NULL);
+
+	kpool_task_init(item, &task_type);
+ }
|
- INIT_DELAYED_WORK(pool, item, run);
+ {
+	DEFINE_KPOOL_TIMED_TYPE(task_type, task_name, run, NULL);
+
+	kpool_timed_init(item, pool, &task_type);
+ }
)

// Queueing cannot fail, and may be called in any context.
@@
expression pool, queue, item, delay;
@@
(
- queue_work(queue, item);
+ kpool_submit(queue, item, KPOOL_NOFAIL);
|
- queue_delayed_work(pool, queue, item, delay);
+ kpool_schedule(item, delay);
|
- mod_delayed_work(pool, queue, item, delay);
+ kpool_reschedule(item, delay);
)

// Where the result is used: true is not the same number.
@@
expression pool, queue, item, delay;
@@
(
- queue_work(queue, item)
+ (kpool_submit(queue, item, KPOOL_NOFAIL) == KPOOL_QUEUED)
|
- queue_delayed_work(pool, queue, item, delay)
+ (kpool_schedule(item, delay) == KPOOL_QUEUED)
|
- mod_delayed_work(pool, queue, item, delay)
+ (kpool_reschedule(item, delay) == KPOOL_PENDING)
)

@disable paren, commeq, is_zero, isnt_zero@
identifier result =~ "^KPOOL_(QUEUED|PENDING)$";
expression call, variable;
statement then, otherwise;
@@
(
  if (
-	(call == result)
+	call == result
  ) then else otherwise
|
- return (call == result);
+ return call == result;
|
- variable = (call == result);
+ variable = call == result;
|
- !(call == result)
+ call != result
)

@@
expression pool, item;
@@
(
- work_pending(item)
+ kpool_task_pending(item)
|
- cancel_work(pool, item)
+ kpool_cancel(pool, item)
|
- cancel_work_sync(pool, item)
+ kpool_cancel_sync(pool, item)
|
- flush_work(pool, item)
+ kpool_flush_task(pool, item)
|
- delayed_work_pending(pool, item)
+ kpool_timed_pending(item)
|
- cancel_delayed_work(pool, item)
+ kpool_timed_cancel(item)
|
- cancel_delayed_work_sync(pool, item)
+ kpool_timed_cancel_sync(item)
)

@@
expression pool, timed;
@@
- flush_delayed_work(pool, &timed);
+ {
+	kpool_run_now(&timed);
+	kpool_flush_task(pool, &timed.task);
+ }

@@
expression queue;
@@
(
- flush_workqueue(queue)
+ kpool_flush(queue)
|
- destroy_workqueue(queue)
+ kpool_destroy(queue)
)
