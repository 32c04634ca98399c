#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# guest: kernels=6.12,6.1 cpus=1
#
# The tracepoints.

set -u
# shellcheck source=selftests/tests/interfaces.bash
. "$(dirname "$0")/interfaces.bash"
# shellcheck source=selftests/tests/tracing.bash
. "$(dirname "$0")/tracing.bash"
# shellcheck source=selftests/tests/manual.bash
. "$(dirname "$0")/manual.bash"

# expect_event EVENT FIELDS: exactly one has these fields, a regex. Sets BASH_REMATCH.
expect_event()
{
	local line found=()

	while read -r line; do
		[[ ! $line =~ \ kpool_$1:\ $2$ ]] || found+=("$line")
	done <"$SCRATCH/trace"
	((${#found[@]} == 1)) || fail "${#found[@]} of kpool_$1: $2 in $(<"$SCRATCH/trace")"
	[[ ${found[0]} =~ \ kpool_$1:\ $2$ ]]
}

test_a_task_is_followed_from_submit_to_end()
{
	local name ticket tickets=() wait_ns run_ns

	start_tracing kpool
	kpoolctl create p max_workers=1
	kpoolctl load p --sleep 3600s --name first --wait >/dev/null &
	wait_for stat_is p active 1
	kpoolctl load p --sleep 20ms --name second
	kill $!
	wait_for stat_is p completed 2
	cp $TRACE/trace "$SCRATCH"

	for name in first second; do
		expect_event submit "pool=p task=$name ticket=([0-9]+)"
		ticket=${BASH_REMATCH[1]}
		expect_event start "pool=p task=$name ticket=$ticket wait_ns=([0-9]+)"
		wait_ns=${BASH_REMATCH[1]}
		expect_event end "pool=p task=$name ticket=$ticket run_ns=([0-9]+)"
		run_ns=${BASH_REMATCH[1]}
		expect_json "$(kpoolctl -j tasks p)" "any(.name == \"$name\" and
			.wait_max_ns == $wait_ns and .run_max_ns == $run_ns)"
		tickets+=("$ticket")
	done
	((tickets[0] != tickets[1])) || fail "two tasks have the ticket $ticket"
	((run_ns >= 20000000)) || fail "a sleep of 20 ms took $run_ns ns"
}

test_refusals_and_drops_give_their_reason()
{
	local name ticket

	start_tracing kpool
	kpoolctl create p max_workers=1 queue_capacity=1
	occupy p 1
	wait_for stat_is p active 1
	kpoolctl load p --noop --name pushed
	kpoolctl load p --noop --name refused
	kpoolctl set p reject_policy=block block_timeout_ms=1
	kpoolctl load p --noop --name impatient
	set_setting p reject_policy discard_oldest
	kpoolctl load p --noop --name stopped
	kpoolctl shutdown p --now --wait
	cp $TRACE/trace "$SCRATCH"

	expect_event reject 'pool=p task=refused error=-16'
	expect_event reject 'pool=p task=impatient error=-110'
	for name in pushed:-16 stopped:-108; do
		expect_event submit "pool=p task=${name%:*} ticket=([0-9]+)"
		ticket=${BASH_REMATCH[1]}
		expect_event drop "pool=p task=${name%:*} ticket=$ticket reason=${name#*:}"
	done
}

test_workers_start_and_exit_under_their_number()
{
	local pid names=() name

	start_tracing kpool
	kpoolctl create p core_workers=2
	kpoolctl prestart p
	wait_for threads_are p 2
	for pid in "${WORKERS[@]}"; do
		names+=("$(<"/proc/$pid/comm")")
	done
	kpoolctl destroy p
	cp $TRACE/trace "$SCRATCH"

	for name in "${names[@]}"; do
		expect_event worker_start "pool=p number=${name##*/}"
		expect_event worker_exit "pool=p number=${name##*/}"
	done
}

test_perf_example_finds_the_tasks_that_waited()
{
	local i output

	cd "$SCRATCH"
	read_examples tracing.md
	for i in "${!COMMANDS[@]}"; do
		output=$(eval "${COMMANDS[i]}")
		looks_like "$output" "${OUTPUTS[i]}" || fail "${COMMANDS[i]} printed: $output"
		[[ ${COMMANDS[i]} != 'perf script'* ]] || echo "$output" >found
	done
	# One worker and 100 ms a task: all from the fourth on are late, and maybe more.
	expect_match "$(grep -c 'task=query' found)" '^[3-6]$'
	awk -F wait_ns= '$2 <= 250000000 { exit 1 }' found || fail "too short a wait: $(<found)"
}

run_tests "$@"
