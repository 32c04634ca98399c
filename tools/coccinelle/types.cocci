// SPDX-License-Identifier: GPL-2.0
//
// The types and the include, a file at a time. With the types changed, the
// compiler refuses every workqueue call that the other passes have left.

@pools@
@@
- struct workqueue_struct
+ struct kpool

@tasks@
@@
- struct work_struct
+ struct kpool_task

@timed@
@@
- struct delayed_work
+ struct kpool_timed

@calls@
identifier call =~ "^kpool_";
@@
call(...)

@@
expression owner, item, member;
@@
- from_work(owner, item, member)
+ container_of(item, typeof(*owner), member)

@included@
@@
#include <kpool.h>

@replaced depends on !included && (pools || tasks || timed || calls)@
@@
- #include <linux/workqueue.h>
+ #include <kpool.h>

@depends on !included && !replaced && (pools || tasks || timed || calls)@
@@
  #include <...>
+ #include <kpool.h>
