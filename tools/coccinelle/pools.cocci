// SPDX-License-Identifier: GPL-2.0
//
// A work item remembers its queue, but kpool must be told the pool. This finds it
// from the calls that queue the item, if they all agree, and puts it first among the
// arguments of each call that depends on it. calls.cocci converts only those.

@initialize:python@
@@
import re
from collections import defaultdict

queues = defaultdict(set)	# by item; under None, for items that are only a pointer
dead_calls = set()		# made before the queue exists, or after
checks = set()

def plain(code):
	return code.replace(" ", "")

def place(p):
	return p[0].file, p[0].line, p[0].column

# "&dev->rx.work" gives "dev->rx." and ".work"; "&work" gives "" and "work".
def split(item):
	found = re.fullmatch(r"&((?:[\w.\[\]]|->)+(?:->|\.))?(\w+)", plain(item))
	if not found:
		return "", None
	return (found[1], "." + found[2]) if found[1] else ("", found[2])

# A queue is known if it is global, or can be reached from the item's owner.
def note_queue(item, queue, is_global=False):
	owner, name = split(item)
	queue = plain(queue)
	if owner and queue.startswith(owner):
		queues[name].add("@" + queue[len(owner):])
	else:
		queues[name].add(queue if is_global else None)

def pool_of(item):
	owner, name = split(item)
	choices = queues[name] | queues[None]
	if name and len(choices) == 1 and None not in choices:
		return choices.pop().replace("@", owner)

def note_dead(p, item, queue):
	if pool_of(item) == plain(queue):
		dead_calls.add(place(p))

def check(p, text):
	checks.add(f"{p[0].file}: {p[0].current_element}(): check that {text}")

@finalize:python@
@@
for line in sorted(checks):
	print(line)

@queued@
identifier call =~ "^(queue_work|queue_delayed_work|mod_delayed_work)$";
expression queue, item;
position p;
@@
call@p(queue, item, ...)

@on_global@
identifier queued.call, queue !~ "^system_.*wq$";
local idexpression variable;
position queued.p, is_global;
@@
(
call@p(variable, ...)
|
call@p(queue@is_global, ...)
)

@script:python@
queue << queued.queue;
item << queued.item;
p << queued.p;
is_global << on_global.is_global = [];
@@
note_queue(item, queue, bool(is_global))

@elsewhere@
expression item, cpu, queue;
@@
(
\(schedule_work\|schedule_delayed_work\)(item, ...)
|
\(schedule_work_on\|schedule_delayed_work_on\)(cpu, item, ...)
|
\(queue_work_on\|queue_work_node\|queue_delayed_work_on\|mod_delayed_work_on\)
	(cpu, queue, item, ...)
)

@script:python@
item << elsewhere.item;
@@
note_queue(item, "")

@too_early exists@
expression item, queue, value;
position p;
@@
INIT_DELAYED_WORK@p(item, ...);
... when any
queue = value

@script:python@
p << too_early.p;
item << too_early.item;
queue << too_early.queue;
@@
note_dead(p, item, queue)

@too_late exists@
identifier call =~ "^(cancel|flush)_(delayed_)?work(_sync)?$|^delayed_work_pending$";
expression item, queue;
position p;
@@
destroy_workqueue(queue);
... when any
call@p(item)

@script:python@
p << too_late.p;
item << too_late.item;
queue << too_late.queue;
@@
note_dead(p, item, queue)

// A workqueue seldom lets the two runs overlap, though it promises nothing.
@renewed@
expression item, queue;
position p;
@@
INIT_WORK@p(item, ...);
queue_work(queue, item);

@script:python@
p << renewed.p;
item << renewed.item;
@@
check(p, f"{plain(item)} may start while its last run ends: each init makes a new task")

// No kpool call says whether a flush had to wait, so that must not be asked.
@use@
identifier call =~ "^cancel_(delayed_)?work(_sync)?$|^delayed_work_pending$";
identifier flush =~ "^flush_(delayed_)?work$";
identifier start =~ "^(queue|mod)_delayed_work$";
identifier run;
local idexpression pointer;
expression item, queue;
position p;
@@
(
INIT_DELAYED_WORK(item, pointer);
|
INIT_DELAYED_WORK@p(item, run);
|
flush@p(item);
|
call@p(item)
|
start@p(queue, item, ...)
)

@script:python known@
p << use.p;
item << use.item;
call << use.call = "";
flush << use.flush = "";
run << use.run = "";
pool;
@@
found = place(p) not in dead_calls and pool_of(item)
cocci.include_match(bool(found))
if found:
	coccinelle.pool = cocci.make_expr(found)
if found and run:
	check(p, f"{found} exists from here until the last use of {plain(item)}")
elif found and call + flush and "delayed" not in call + flush:
	check(p, f"{found} exists here: {plain(item)} now needs it")

@@
identifier call;
expression known.pool;
position use.p;
@@
call@p(
+ pool,
  ...)
