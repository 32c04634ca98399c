# SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause)

name: kpool
protocol: genetlink
uapi-header: kpool_netlink.h

doc: |
  Watch and retune kpool thread pools. Anyone may read. Every other request
  needs CAP_SYS_ADMIN in the initial user namespace, both of who opened the
  socket and of who sends on it. No request waits for a task or for room.
  A refusal names the broken rule in its extended ack.

definitions:
  -
    name: name-max
    type: const
    value: 48
    doc: Longest pool name, in bytes.
  -
    name: task-name-max
    type: const
    value: 31
    doc: Longest task name, in bytes.
  -
    name: kind
    type: enum
    entries: [ shared, private ]
  -
    name: state
    type: enum
    entries: [ running, shutdown, stop, tidying, terminated ]
  -
    name: growth
    type: enum
    entries: [ queue-first, workers-first ]
  -
    name: policy
    type: enum
    entries: [ abort, caller-runs, discard, discard-oldest, block, custom ]
  -
    name: load-kind
    type: enum
    entries: [ noop, spin, sleep ]

attribute-sets:
  -
    name: pool
    attributes:
      -
        name: name
        type: string
      -
        name: kind
        type: u32
        enum: kind
      -
        name: module
        doc: The module that made a private pool. Empty for a shared one.
        type: string
      -
        name: state
        type: u32
        enum: state
      -
        name: settings
        type: nest
        nested-attributes: settings
      -
        name: figures
        type: nest
        nested-attributes: figures
      -
        name: reset
        doc: A setting, by its sysfs name, to put back to the creator's value.
        type: string
        multi-attr: true
      -
        name: now
        doc: Stop the pool instead of running its whole backlog.
        type: flag
  -
    name: settings
    doc: The sysfs files of the same names. kpool_tables.h gives the ranges.
    attributes:
      -
        name: core-workers
        type: s32
      -
        name: max-workers
        type: s32
      -
        name: queue-capacity
        type: s32
      -
        name: keepalive-ms
        type: s32
      -
        name: core-timeout
        type: s32
      -
        name: growth
        type: u32
        enum: growth
      -
        name: reject-policy
        type: u32
        enum: policy
      -
        name: block-timeout-ms
        type: s32
      -
        name: queue-timeout-ms
        type: s32
      -
        name: nice
        type: s32
      -
        name: rt-priority
        type: s32
      -
        name: cpus
        doc: A CPU list, such as 0-3,8.
        type: string
      -
        name: worker-limit
        type: s32
      -
        name: queue-limit
        type: s32
  -
    name: figures
    doc: The sysfs files of the same names under stats/, read at one instant.
    attributes:
      -
        name: pad
        type: pad
      -
        name: workers
        type: u64
      -
        name: active
        type: u64
      -
        name: queued
        type: u64
      -
        name: peak-workers
        type: u64
      -
        name: peak-queued
        type: u64
      -
        name: submitted
        type: u64
      -
        name: completed
        type: u64
      -
        name: rejected
        type: u64
      -
        name: caller-ran
        type: u64
      -
        name: dropped
        type: u64
      -
        name: cancelled
        type: u64
      -
        name: saturated
        type: u64
  -
    name: task
    attributes:
      -
        name: pad
        type: pad
      -
        name: pool
        type: string
      -
        name: name
        doc: Any bytes but NUL; escape them before showing them.
        type: string
      -
        name: module
        doc: The module that defines the task. Empty for "other".
        type: string
      -
        name: count
        doc: Runs that have ended, on a worker or in the caller.
        type: u64
      -
        name: rejected
        type: u64
      -
        name: dropped
        type: u64
      -
        name: wait
        type: nest
        nested-attributes: histogram
      -
        name: run
        type: nest
        nested-attributes: histogram
  -
    name: histogram
    doc: kpool_histogram.h gives the span of each bucket.
    attributes:
      -
        name: pad
        type: pad
      -
        name: sum-ns
        type: u64
      -
        name: max-ns
        type: u64
      -
        name: first-bucket
        doc: The index of the first entry of buckets.
        type: u32
      -
        name: buckets
        doc: Counts, without the empty buckets at either end.
        type: binary
        sub-type: u64
  -
    name: load
    attributes:
      -
        name: pad
        type: pad
      -
        name: pool
        type: string
      -
        name: kind
        doc: noop if absent.
        type: u32
        enum: load-kind
      -
        name: time-ns
        doc: How long each task sleeps, or how much CPU time it burns.
        type: u64
      -
        name: count
        doc: How many tasks to submit; one if absent.
        type: u32
      -
        name: rate
        doc: Submits a second; as fast as possible if absent.
        type: u32
      -
        name: name
        doc: The task name; "load" if absent.
        type: string
      -
        name: submitting
        doc: More submits are to come.
        type: flag
      -
        name: error
        doc: The errno that ended the submits early.
        type: u32
      -
        name: submitted
        doc: Submits made. Each is one of the five that follow, or unfinished.
        type: u64
      -
        name: completed
        type: u64
      -
        name: rejected
        type: u64
      -
        name: caller-ran
        type: u64
      -
        name: dropped
        type: u64
      -
        name: cancelled
        type: u64

operations:
  list:
    -
      name: pool-get
      doc: Read one pool, or all of them.
      attribute-set: pool
      do:
        request:
          attributes: [ name ]
        reply: &pool-reply
          attributes: [ name, kind, module, state, settings, figures ]
      dump:
        reply: *pool-reply
    -
      name: pool-create
      doc: Make a shared pool.
      attribute-set: pool
      do:
        request:
          attributes: [ name, settings, reset ]
    -
      name: pool-set
      doc: Change settings, all of them or none.
      attribute-set: pool
      do:
        request:
          attributes: [ name, settings, reset ]
    -
      name: pool-prestart
      doc: Start all core workers.
      attribute-set: pool
      do:
        request:
          attributes: [ name ]
    -
      name: pool-shutdown
      doc: |
        Close a shared pool. EBUSY for "default" and for a pool that a module
        holds; EPERM for a private pool.
      attribute-set: pool
      do:
        request:
          attributes: [ name, now ]
    -
      name: pool-destroy
      doc: |
        Shut a shared pool down, as pool-shutdown does, and remove it.
        EINPROGRESS while it has tasks left: ask again later.
      attribute-set: pool
      do:
        request:
          attributes: [ name ]
    -
      name: task-get
      doc: Read the figures of each task name, in one pool or in all.
      attribute-set: task
      dump:
        request:
          attributes: [ pool ]
        reply:
          attributes: [ pool, name, module, count, rejected, dropped, wait, run ]
    -
      name: load-start
      doc: |
        Submit synthetic tasks to a running shared pool, from a kernel thread.
        The load belongs to the socket, which can have one. Closing the socket
        ends the submits; the tasks already accepted go on.
      attribute-set: load
      do:
        request:
          attributes: [ pool, kind, time-ns, count, rate, name ]
    -
      name: load-get
      doc: Read how far this socket's load has come.
      attribute-set: load
      do:
        reply:
          attributes: [ submitting, error, submitted, completed, rejected,
                        caller-ran, dropped, cancelled ]
    -
      name: load-cancel
      doc: |
        End this socket's load: submit no more, cancel its queued tasks and cut
        the running ones short.
      attribute-set: load
      do: {}
