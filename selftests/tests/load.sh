#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# kpoolctl load.

set -u
# shellcheck source=selftests/tests/interfaces.bash
. "$(dirname "$0")/interfaces.bash"

# It takes three tasks: one runs and two wait.
setup()
{
	kpoolctl create p max_workers=1 queue_capacity=2
}

# start_load ARGUMENT...: in the background, as $tool.
start_load()
{
	kpoolctl load p "$@" >"$SCRATCH/outcome" 2>&1 &
	tool=$!
}

# expect_outcome STATUS KEY=VALUE...
expect_outcome()
{
	local status=0

	wait "$tool" || status=$?
	expect_eq $status "$1" "status after '$(<"$SCRATCH/outcome")'"
	expect_fields "$(<"$SCRATCH/outcome")" "${@:2}"
}

pool_is_full()
{
	stat_is p active 1 && stat_is p queued 2
}

test_one_task_unless_told()
{
	expect_json "$(kpoolctl -j load p --noop --wait)" '. == {"pool": "p", "submitted": 1,
		"completed": 1, "rejected": 0, "caller_ran": 0, "dropped": 0, "cancelled": 0,
		"unfinished": 0}'
	expect_files p stats/submitted=1
}

test_tasks_outlive_the_tool_and_refusals_are_no_failure()
{
	start_load --sleep 3600s --count 5
	expect_outcome 0 submitted=5 rejected=2 unfinished=3
	wait_for pool_is_full
	expect_files p stats/rejected=2 stats/saturated=2 stats/cancelled=0 stats/completed=0
}

test_tasks_allow_every_policy()
{
	occupy p 3
	wait_for pool_is_full
	set_setting p reject_policy caller_runs
	expect_fields "$(kpoolctl load p --noop --count 4 --wait)" caller_ran=4
	# No more than a queue's worth: drops that fall further behind become refusals.
	set_setting p reject_policy discard
	expect_fields "$(kpoolctl load p --noop --count 2 --wait)" dropped=2
	kpoolctl set p reject_policy=block block_timeout_ms=10
	expect_fields "$(kpoolctl load p --noop --count 2 --wait)" rejected=2

	set_setting p reject_policy discard_oldest
	expect_fields "$(kpoolctl load p --noop --count 2)" unfinished=2
	wait_for stat_is p dropped 4
}

test_block_loses_nothing()
{
	set_setting p reject_policy block
	expect_fields "$(kpoolctl load p --spin 50us --count 200 --wait)" submitted=200 completed=200
}

test_spin_burns_cpu_and_sleep_does_not()
{
	local stime=15

	kpoolctl load p --sleep 0.3s --wait
	find_workers p
	workers_have $stime '[0-9]' || fail "sleeping took 100 ms of CPU"
	kpoolctl load p --spin 300MS --wait
	workers_have $stime '[1-9][0-9]*' || fail "spinning took under 100 ms of CPU"
}

test_rate_paces_the_submits()
{
	local start=${EPOCHREALTIME/./}

	expect_fields "$(kpoolctl load default --noop --count 21 --rate 40)" submitted=21
	((${EPOCHREALTIME/./} - start >= 500000)) || fail "20 gaps of 25 ms took under 0.5 s"
}

signal_cancels()
{
	start_load --sleep 3600s --count 3 --wait
	wait_for pool_is_full
	kill -"$1" $tool
	expect_outcome 0 submitted=3 completed=1 cancelled=2 unfinished=0
	wait_for stat_is p active 0
	expect_files p stats/queued=0 stats/cancelled=2 state=running
}
add_cases signal_cancels INT TERM

test_interrupt_ends_a_blocked_submit_and_a_spin()
{
	kpoolctl set p reject_policy=block block_timeout_ms=0
	start_load --spin 3600s --count 1000
	wait_for 'pool_is_full && stat_is p saturated 1'
	kill -INT $tool
	expect_outcome 0 unfinished=0
	wait_for 'stat_is p active 0 && stat_is p queued 0'
}

test_interrupt_spares_another_load()
{
	occupy p 2
	start_load --noop --wait
	wait_for pool_is_full
	kill -INT $tool
	expect_outcome 0 cancelled=1 completed=0
	expect_files p stats/active=1 stats/queued=1
}

test_kill_ends_the_submits_but_not_the_tasks()
{
	kpoolctl set p reject_policy=block block_timeout_ms=0
	start_load --sleep 3600s --count 1000
	wait_for 'pool_is_full && stat_is p saturated 1'
	kill -KILL $tool
	# The blocked submit gives up, and none follows it though there is room.
	wait_for stat_is p rejected 1
	set_setting p queue_capacity 1000
	kpoolctl load p --noop
	expect_files p stats/submitted=5 stats/active=1 stats/queued=3 stats/cancelled=0
}

test_shutdown_ends_the_submits()
{
	start_load --noop --count 100000 --rate 100 --wait
	wait_for '! stat_is p completed 0'
	kpoolctl destroy p
	expect_outcome 2 unfinished=0
	expect_match "$(<"$SCRATCH/outcome")" 'ended early: it was shut down'
}

test_unload_stops_running_and_queued_tasks()
{
	local pool

	occupy default 40
	kpoolctl load default --spin 3600s --count 2
	kpoolctl set p reject_policy=block block_timeout_ms=0
	start_load --sleep 3600s --count 1000 --wait
	wait_for 'pool_is_full && stat_is p saturated 1'

	# A request in flight holds the module for a moment.
	wait_for rmmod kpool
	expect_outcome 2
	expect_match "$(<"$SCRATCH/outcome")" 'has been unloaded'
	for pool in p default; do
		threads_are $pool 0 || fail "a worker of $pool outlived the module"
	done
}

run_tests "$@"
