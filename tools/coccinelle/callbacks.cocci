// SPDX-License-Identifier: GPL-2.0
//
// The callback of delayed work gets the whole timed task, not a member of it.

@delayed@
identifier run;
expression item;
@@
\(INIT_DELAYED_WORK\|INIT_DEFERRABLE_WORK\|INIT_DELAYED_WORK_ONSTACK\)(item, run)

@@
identifier delayed.run, timed;
expression member, owner;
type owner_type;
symbol work;
@@
  void run(struct work_struct *timed)
  {
	<...
(
-	to_delayed_work(timed)
+	timed
|
-	container_of(timed, struct delayed_work, work)
+	timed
|
	container_of(timed, owner_type,
-		     member.work
+		     member
	)
|
	from_work(owner, timed,
-		  member.work
+		  member
	)
)
	...>
  }

@@
identifier delayed.run, timed;
@@
  void run(
-	struct work_struct
+	struct kpool_timed
	*timed)
  { ... }

@@
identifier delayed.run, timed;
@@
  void run(
-	struct work_struct
+	struct kpool_timed
	*timed);
