# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For tests that turn trace events on. Their guest needs cpus=1, since QEMU 7.2
# can crash when the kernel patches code that another CPU is running.

TRACING=/sys/kernel/tracing
mountpoint -q $TRACING || mount -t tracefs none $TRACING

# start_tracing SYSTEM[/EVENT]...: into a buffer of this test's own, at $TRACE.
start_tracing()
{
	local event

	TRACE=$TRACING/instances/test
	mkdir $TRACE
	defer rmdir $TRACE
	for event; do
		echo 1 >"$TRACE/events/$event/enable"
	done
}
