#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What makes an alarm true, and what does not.

set -u
# shellcheck source=selftests/tests/alarms.bash
. "$(dirname "$0")/alarms.bash"

read_numbers

test_reject_fires_under_each_policy()
{
	local policy policies=(abort caller_runs discard discard_oldest block)

	for policy in "${policies[@]}"; do
		make_pool "$policy" alarm_reject=1 queue_capacity=1 reject_policy="$policy" \
			block_timeout_ms=1
		submit "$policy" old 2
		wait_for stat_is "$policy" active 1
		kpoolctl load "$policy" --noop --name new
	done
	for policy in abort caller_runs discard block; do
		expect_notice $policy reject 0 state=firing value=1 threshold=1 task=new
	done
	expect_notice discard_oldest reject 0 state=firing value=1 task=old
}

test_reject_ignores_a_wait_for_room_and_other_drops()
{
	local pool

	make_pool patient alarm_reject=1 queue_capacity=0 reject_policy=block block_timeout_ms=0
	kpoolctl load patient --sleep 20ms --count 5 --wait
	! stat_is patient saturated 0 || fail "the pool was never full"
	make_pool stale alarm_reject=1 queue_timeout_ms=1
	kpoolctl load stale --sleep 20ms --count 5 --wait
	! stat_is stale dropped 0 || fail "no task timed out"
	make_pool stopped alarm_reject=1
	occupy stopped 5
	kpoolctl shutdown stopped --now --wait
	! stat_is stopped dropped 0 || fail "the stop dropped nothing"

	watch_for 400
	for pool in patient stale stopped; do
		expect_heard $pool reject
	done
}

test_reject_counts_afresh_after_a_quiet_second()
{
	make_pool p alarm_reject=5 queue_capacity=0
	submit p early 5
	watch_for 1500
	expect_heard p reject
	submit p last 5
	expect_notice p reject 0 state=firing value=5 threshold=5 task=last
}

test_reject_ignores_what_came_while_it_was_off()
{
	make_pool p queue_capacity=0
	submit p early 20
	set_setting p alarm_reject 1
	watch_for 400
	expect_heard p reject
}

test_last_moments_of_a_pool_are_told()
{
	make_pool p alarm_reject=1 queue_capacity=0
	# In one process, or the pool would be looked at before it is destroyed.
	raw 'do' load_start load_pool:string=p load_kind:u32=2 load_time_ns:u64=1000000 \
		load_count:u32=50 , finish , 'do' pool_destroy pool_name:string=p
	kpoolctl destroy p 2>/dev/null || expect_pools default
	wait_for heard p reject firing cleared
}

test_queue_says_the_peak_of_a_burst_that_has_drained()
{
	local pool

	# With its worker busy a pool queues exactly what is submitted.
	for pool in p89 p90; do
		make_pool $pool alarm_queue_pct=90 queue_capacity=100
		start_load $pool --sleep 3600s
		wait_for stat_is $pool active 1
		kpoolctl load $pool --noop --count ${pool#p}
		end_load $pool
	done
	expect_notice p90 queue 0 state=firing value=90 threshold=90
	expect_notice p90 queue 1 state=cleared value=0 peak=90
	expect_heard p89 queue
}

# Each burst is over in milliseconds, and the second stays below the first.
test_queue_catches_bursts_between_two_looks()
{
	local count notice=0

	make_pool p alarm_queue_pct=1 queue_capacity=100 alarm_silence_ms=0
	kpoolctl prestart p
	for count in 91 31; do
		kpoolctl load p --sleep 1ms --count $count --wait
		expect_notice p queue $((notice++)) state=firing value=1..$count
		expect_notice p queue $((notice++)) state=cleared peak=1..$count
	done
	expect_notice p queue 1 peak="$(stat_of p peak_queued)"
}

test_each_alarm_has_its_own_threshold()
{
	local pool ten=(core_workers=10 max_workers=10 queue_capacity=10)

	make_pool a "${ten[@]}" alarm_activity_pct=50 alarm_queue_pct=90
	make_pool q "${ten[@]}" alarm_activity_pct=90 alarm_queue_pct=50
	for pool in a q; do
		set_setting $pool core_workers 6
		occupy $pool 12
		wait_for "stat_is $pool active 6 && stat_is $pool queued 6"
	done
	expect_notice a activity 0 state=firing value=60 threshold=50
	expect_notice q queue 0 state=firing value=50..60 threshold=50
	watch_for 400
	expect_heard a queue
	expect_heard q activity
	expect_files a alarms=activity
	expect_files q alarms=queue
}

test_activity_needs_a_second_without_a_dip()
{
	local start

	# Should the emulator stall in a task, the run alarm says so.
	make_pool p alarm_activity_pct=100 alarm_run_ms=900 alarm_silence_ms=0
	for _ in 1 2 3 4; do
		kpoolctl load p --sleep 350ms --wait
	done
	catch_up
	! heard p run firing || skip 'the guest stalled in a task'
	expect_heard p activity

	start=${EPOCHREALTIME/./}
	occupy p 1
	wait_for alarms_are p activity run
	((${EPOCHREALTIME/./} - start >= 1000000)) || fail "it fired within a second"
}

test_run_names_the_task_that_hangs_among_others()
{
	make_pool p alarm_run_ms=300 max_workers=2 alarm_silence_ms=200
	submit p stuck 1
	wait_for threads_are p 1
	start_load p --noop --name quick --count 1000000 --rate 100
	expect_notice p run 0 state=firing value=300.. task=stuck pid="${WORKERS[0]}"
	read_field value 0
	expect_notice p run 1 state=firing value=$((FIELD + 1)).. task=stuck
	expect_files p alarms=run
}

test_run_sees_a_task_that_hangs_in_its_caller()
{
	local holder

	make_pool p queue_capacity=0 reject_policy=caller_runs
	kpoolctl load p --sleep 3600s --name holder --wait >/dev/null &
	holder=$!
	wait_for stat_is p active 1
	start_load p --sleep 3600s --name borrowed
	wait_for stat_is p saturated 1
	# Now no worker has a task.
	kill $holder
	wait_for stat_is p active 0
	set_setting p alarm_run_ms 300

	expect_notice p run 0 state=firing value=300.. task=borrowed
	read_field pid 0
	expect_eq "$(<"/proc/$FIELD/comm")" kpool_load
	end_load p
	wait_for heard p run firing cleared
}

# Both tasks together take less than a tick of the kernel's timers. False if the second
# was submitted so late that it hardly had to wait.
load_briefly()
{
	kpoolctl load p --spin 1900us --count 2 --name brief --wait >/dev/null &&
		[[ $(kpoolctl -j tasks p) =~ \"wait_max_ns\":\ ([0-9]+) ]] &&
		((BASH_REMATCH[1] >= 1500000))
}

test_wait_and_run_catch_a_task_that_has_ended()
{
	make_pool p alarm_wait_ms=1 alarm_run_ms=1
	kpoolctl prestart p
	wait_for load_briefly
	expect_notice p wait 0 state=firing value=1.. task=brief
	expect_notice p run 0 state=firing value=1.. task=brief
}

# All five conditions hold throughout.
test_thresholds_change_while_the_condition_holds()
{
	local kind

	make_pool p core_workers=1 max_workers=2 queue_capacity=4 alarm_silence_ms=0
	make_pool direct alarm_queue_pct=1 queue_capacity=0
	occupy direct 2
	occupy p 6
	start_load p --noop --count 1000000 --rate 100
	watch_for 1400
	expect_files p alarms=
	for kind in "${KINDS[@]}"; do
		expect_heard p "$kind"
	done
	expect_heard direct queue

	kpoolctl set p "${THRESHOLDS[@]/%/=50}"
	wait_for alarms_are p "${KINDS[@]}"
	kpoolctl set p alarm_{activity,queue}_pct=0 alarm_{reject,wait_ms,run_ms}=2147483647
	wait_for alarms_are p
	for kind in "${KINDS[@]}"; do
		expect_notice p "$kind" 0 state=firing value=50.. threshold=50
		expect_notice p "$kind" 1 state=cleared
	done
}

run_tests "$@"
