#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# How often an alarm is announced.

set -u
# shellcheck source=selftests/tests/alarms.bash
. "$(dirname "$0")/alarms.bash"

# expect_gap POOL KIND EARLIER LATER MS: between two notices, by the kernel's clock.
expect_gap()
{
	find_notices "$1" "$2"
	expect_json "[${FOUND[$3]}, ${FOUND[$4]}]" "(.[1].time - .[0].time) * 1000 >= $5"
}

test_ten_thousand_refusals_make_one_notice()
{
	local loads=()

	make_pool p alarm_reject=1 queue_capacity=0
	occupy p 1
	for _ in {1..8}; do
		kpoolctl load p --noop --count 1250 --rate 2500 >/dev/null &
		loads+=($!)
	done
	wait "${loads[@]}"
	wait_for heard p reject firing cleared
	wait_for alarms_are p
	expect_files p stats/rejected=10000
	expect_heard p reject firing cleared
	expect_eq "$(dmesg | grep -c 'alarm reject firing')" 1 'lines in the kernel log'
}

test_lasting_alarm_is_repeated_unless_the_silence_is_0()
{
	make_pool once alarm_run_ms=1 alarm_silence_ms=0
	make_pool again alarm_run_ms=1 alarm_silence_ms=500
	occupy once 1
	occupy again 1
	wait_for heard again run firing firing firing
	expect_gap again run 0 1 500
	expect_gap again run 1 2 500
	expect_heard once run firing
}

test_alarm_that_starts_in_the_silence_is_announced_at_its_end()
{
	make_pool p alarm_run_ms=1 alarm_silence_ms=1500
	occupy p 1
	wait_for heard p run firing
	set_setting p alarm_run_ms 0
	wait_for alarms_are p
	set_setting p alarm_run_ms 1
	# shellcheck disable=SC2016
	wait_for 'find_notices p run && [[ ${STATES[*]} == *cleared\ firing* ]]'
	expect_gap p run 0 -1 1500
}

test_silence_hides_nothing_from_the_file_or_a_new_monitor()
{
	make_pool p alarm_run_ms=1 alarm_wait_ms=1
	kpoolctl load p --sleep 10ms --wait
	set_setting p alarm_wait_ms 0
	wait_for heard p run firing cleared
	submit p stuck 1
	wait_for alarms_are p run
	watch_for 400
	expect_heard p run firing cleared

	kpoolctl -j monitor p >"$SCRATCH/late" &
	defer kill $!
	wait_for "[[ -s $SCRATCH/late ]]"
	expect_json "$(<"$SCRATCH/late")" '[.kind, .state, .task] == ["run", "firing", "stuck"]'

	# A shorter silence applies to the one that has begun.
	set_setting p alarm_silence_ms 100
	expect_notice p run 2 state=firing task=stuck
}

test_silence_is_for_one_kind_on_one_pool()
{
	local pool

	for pool in p q; do
		make_pool $pool alarm_reject=1 queue_capacity=0
		occupy $pool 2
		wait_for heard $pool reject firing
		set_setting $pool alarm_run_ms 1
		wait_for heard $pool run firing
	done
}

test_episode_within_the_silence_makes_no_line()
{
	local pool

	make_pool quiet alarm_reject=1 queue_capacity=0
	make_pool loud alarm_reject=1 queue_capacity=0 alarm_silence_ms=0
	for pool in quiet loud; do
		occupy $pool 2
	done
	for pool in quiet loud; do
		wait_for heard $pool reject firing cleared
		occupy $pool 3
	done
	wait_for heard loud reject firing cleared firing cleared
	expect_heard quiet reject firing cleared
	expect_eq "$(dmesg | grep -c 'quiet: alarm')" 2 'lines in the kernel log'
}

test_kernel_log_is_rate_limited_and_netlink_is_not()
{
	local pool lines

	for pool in a b c d; do
		make_pool $pool alarm_{queue_pct,wait_ms,run_ms,silence_ms}=1 queue_capacity=1
		occupy $pool 2
	done
	wait_for "read_notices && ((\${#NOTICES[@]} > 120))"
	lines=$(dmesg | grep -c 'alarm .* firing')
	catch_up
	((lines < ${#NOTICES[@]} / 2)) || fail "$lines lines for ${#NOTICES[@]} notices"
}

test_noisy_pool_does_not_hide_another_in_the_kernel_log()
{
	make_pool noisy alarm_{queue_pct,wait_ms,run_ms,silence_ms}=1 queue_capacity=1
	occupy noisy 2
	wait_for "read_notices && ((\${#NOTICES[@]} > 15))"
	make_pool p alarm_reject=1 queue_capacity=0
	occupy p 2
	wait_for heard p reject firing
	expect_log 'p: alarm reject firing'
}

run_tests "$@"
