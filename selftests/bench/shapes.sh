# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# The shapes. bench.h explains the words of a request, and report has the targets.

SHAPES=()
declare -A PEERS REQUESTS

# shape NAME PEERS REQUEST
shape()
{
	SHAPES+=("$1")
	PEERS[$1]=$2
	REQUESTS[$1]=$3
}

ALL='kpool unbound unbound-capped percpu percpu-next percpu-spread kthread kthread-many'
# With one task out at a time, a cap changes nothing and dealing tasks out only hurts.
SINGLE='kpool unbound percpu kthread'
# Those that can run just as many tasks at once as a shape asks for.
WIDE='kpool unbound percpu percpu-next percpu-spread kthread-many'
# growth = auto, and a sweep of pools of a fixed size.
SWEEP='kpool fixed-2 fixed-8 fixed-32 fixed-64 fixed-256'

shape flood	"$ALL"			'tasks=100000'
shape flood-2p	"$ALL"			'tasks=50000 producers=2'
shape flood-16w	"$WIDE kthread"		'tasks=100000 workers=16'
shape block	"$SINGLE"		'tasks=100000 block=1'
shape burst	"$ALL"			'tasks=32000 batch=16'
shape compute	"$ALL direct"		'tasks=30000 body=compute'
shape sleep	"$WIDE"			'tasks=3200 body=sleep workers=16'
shape pingpong	"$SINGLE"		'tasks=4000 batch=1'
shape wake	"$SINGLE"		'tasks=500 batch=1 gap_us=1000 body=stamp'
shape trickle	"$SINGLE direct"	'tasks=300 gap_us=1000'
shape idle	kpool			'tasks=1000 idle_ms=2000'
shape backlog	'kpool small'		'tasks=1000000 workers=2 hold=1'
shape crowd	'kpool small'		'tasks=200000 workers=256'
shape batch	'kpool kthread percpu'	'tasks=100000 bulk=1'
shape futures	'kpool unbound unbound-capped percpu' 'tasks=16000 batch=8 scheme=futures'
shape timers	'kpool unbound percpu'	'tasks=100000 scheme=timers'
shape auto-compute "$SWEEP"		'tasks=6000 body=crunch grow=256'
shape auto-sleep "$SWEEP"		'tasks=96000 body=sleep grow=256'
shape auto-mixed "$SWEEP"		'tasks=12800 body=mixed grow=256'
shape auto-flip	"$SWEEP"		'tasks=25600 batch=6400 body=flip grow=256'
shape memory	kpool			'pools=512'
shape reads	'kpool small'		'keep=1000'
shape stall	'kpool spinner'		'tasks=1000000 batch=1000 clock=1'
shape fio-1	'kpool linear delay'	'--iodepth=1'
shape fio-16	'kpool linear delay'	'--iodepth=16'
shape icount	"$SINGLE unbound-capped" 'tasks=50000'

# Where kpool is measured against itself: what makes the small case.
declare -A SMALL=(
	[backlog]='batch=10000'
	[crowd]='workers=2'
	[reads]='keep=100'
)

# Slow shapes, and those that hardly vary, stop after this many rounds.
declare -A MOST_ROUNDS=(
	[idle]=2 [memory]=3 [reads]=3 [stall]=5 [fio-1]=3 [fio-16]=3 [icount]=3
	[auto-compute]=3 [auto-sleep]=3 [auto-mixed]=3 [auto-flip]=3
)
