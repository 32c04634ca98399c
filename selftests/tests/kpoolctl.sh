#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# kpoolctl's commands on pools.

set -u
# shellcheck source=selftests/tests/interfaces.bash
. "$(dirname "$0")/interfaces.bash"

test_list_is_the_default()
{
	local text

	kpoolctl create web10 core_workers=1 max_workers=2 queue_capacity=3 \
		alarm_{activity_pct,reject,wait_ms}=0 alarm_run_ms=1
	kpoolctl create web9
	occupy web10 9
	wait_for 'stat_is web10 active 2 && alarms_are web10 queue run'
	text=$(kpoolctl)
	expect_eq "$(kpoolctl list)" "$text"
	expect_match "$text" '^NAME +KIND +STATE +CORE +MAX +WORKERS +ACTIVE +QUEUED +CAPACITY'
	expect_match "$text" $' ALARMS\ndefault .* -\nweb9 .* -\nweb10 +shared +running '
	expect_match "$text" ' running +1 +2 +2 +2 +3 +3 +0 +4 +0 +queue run$'
	expect_json "$(as_nobody kpoolctl -j)" \
		'map(.name) == ["default", "web9", "web10"] and .[2].rejected == 4'
}

test_show_agrees_with_sysfs()
{
	local key value words=("${SAMPLE_WORDS[@]}") json=''

	kpoolctl create p "${SAMPLE_WORDS[@]}"
	expect_files p "${SAMPLE_WORDS[@]}"
	kpoolctl load p --sleep 1ms --count 150 --wait
	kpoolctl shutdown p --wait
	# The queue's is the last to fire.
	wait_for "[[ \$(dmesg) == *'queue cleared'* ]] && alarms_are p"
	for key in "${FIGURES[@]}"; do
		read -r value <"$POOLS/p/stats/$key"
		words+=("$key=$value")
	done
	words+=(name=p kind=shared state=terminated)
	expect_fields "$(kpoolctl show p)" "${words[@]}" module=- flags=- alarms=-

	for key in "${words[@]}"; do
		value=${key#*=}
		[[ $value =~ ^-?[0-9]+$ ]] || value=\"$value\"
		json+="\"${key%%=*}\": $value, "
	done
	json+='"module": "", "flags": "", "alarms": ""'
	expect_json "$(kpoolctl -j show p)" ". == {$json} and .submitted == 150"
}

test_set_changes_and_restores_every_setting()
{
	expect_eq "$(kpoolctl create p nice=2)" ''
	expect_eq "$(kpoolctl set p "${SAMPLE_WORDS[@]}")" ''
	expect_files p "${SAMPLE_WORDS[@]}"
	kpoolctl set p "${SAMPLE_WORDS[@]/=*/=default}"
	expect_defaults p nice=2
}

test_case_and_white_space_do_not_matter()
{
	kpoolctl create p ' NICE = 010 ' $'Reject_Policy=BLOCK\r' 'cpus= 1 ' 'growth= Default'
	expect_defaults p nice=10 reject_policy=block cpus=1
}

test_change_applies_whole_or_not_at_all()
{
	kpoolctl create p core_workers=20 max_workers=30
	kpoolctl set p core_workers=40 max_workers=60
	expect_files p core_workers=40 max_workers=60
	kpoolctl set p max_workers=4 core_workers=2
	expect_files p core_workers=2 max_workers=4
	kpoolctl set p max_workers=60 core_workers=40
	expect_files p core_workers=40 max_workers=60
	kpoolctl set p core_workers=2 max_workers=4

	expect_fail 2 'core_workers.*max_workers' kpoolctl set p nice=1 core_workers=9 max_workers=5
	expect_fail 2 cpus kpoolctl set p nice=1 cpus=junk
	expect_fail 2 'out of range' kpoolctl set p queue_capacity=1 nice=20
	expect_defaults p core_workers=2 max_workers=4

	expect_fail 2 max_workers kpoolctl create q core_workers=9 max_workers=5
	expect_pools default p
}

test_core_and_max_pull_each_other()
{
	kpoolctl create p max_workers=2
	expect_defaults p core_workers=2 max_workers=2
	expect_json "$(kpoolctl -j set p core_workers=9)" '.core_workers == 9 and .max_workers == 9'
}

test_limits_bind_root_until_raised()
{
	kpoolctl create p max_workers=300 queue_capacity=70000
	expect_files p worker_limit=300 queue_limit=70000
	expect_fail 2 'must not exceed worker_limit.*worker_limit=300' kpoolctl set p max_workers=301
	expect_fail 2 'queue_limit=70000' kpoolctl set p queue_capacity=70001
	kpoolctl set p max_workers=301 worker_limit=301
	expect_files p max_workers=301 queue_capacity=70000
}

test_refusals_give_the_cure()
{
	kpoolctl create web
	expect_fail 2 "wbe: .*did you mean 'web'.*kpoolctl list" kpoolctl show wbe
	expect_fail 2 "did you mean 'web'" kpoolctl tasks wbe
	expect_fail 2 'kpoolctl list' kpoolctl destroy nowhere
	expect_fail 2 'web: .*another name' kpoolctl create web
	expect_fail 2 'custom' kpoolctl set web reject_policy=custom
	expect_fail 2 'until kpool is unloaded' kpoolctl shutdown default
	expect_fail 2 'until kpool is unloaded' kpoolctl destroy default
	expect_fail 2 'CAP_SYS_ADMIN.*as root' as_nobody kpoolctl set web nice=1
	expect_fail 2 'CAP_SYS_ADMIN' without_sys_admin kpoolctl destroy web
	expect_defaults web state=running
	expect_files default state=running
}

test_private_pool_can_be_tuned_but_not_ended()
{
	modprobe -a dm-kpool dm-zero
	dmsetup create zero --table '0 8 zero'
	defer dmsetup remove zero
	dmsetup create disk --table '0 8 kpool /dev/mapper/zero io'
	defer dmsetup remove disk

	expect_json "$(kpoolctl -j set io max_workers=5)" \
		'.kind == "private" and .module == "dm_kpool" and .max_workers == 5'
	expect_fail 2 'belongs to the module dm_kpool' kpoolctl shutdown io
	expect_fail 2 'belongs to the module dm_kpool' kpoolctl destroy io
	expect_fail 2 'belongs to the module dm_kpool' kpoolctl load io --noop
	expect_files io state=running
}

test_prestart_starts_core()
{
	expect_json "$(kpoolctl -j create p core_workers=3)" '.name == "p" and .workers == 0'
	expect_json "$(kpoolctl -j prestart p)" '.workers == 3'
	wait_for threads_are p 3
}

test_shutdown_returns_at_once_and_closes_the_pool()
{
	kpoolctl create p max_workers=1
	occupy p 3
	wait_for stat_is p active 1
	kpoolctl shutdown p
	expect_files p state=shutdown stats/queued=2
	expect_fail 2 'its state is shutdown' kpoolctl load p --noop
	expect_fail 2 'its state is shutdown' kpoolctl prestart p
}

test_shutdown_wait_runs_the_backlog()
{
	kpoolctl create p max_workers=1
	kpoolctl load p --sleep 50ms --count 6
	expect_json "$(kpoolctl -j shutdown p --wait)" \
		'.state == "terminated" and .completed == 6 and .workers == 0'
	kpoolctl shutdown p --now --wait
	expect_files p state=terminated
	expect_json "$(kpoolctl -j destroy p)" '. == {"name": "p", "destroyed": true}'
	expect_pools default
}

test_shutdown_now_wakes_sleepers_and_drops_the_rest()
{
	kpoolctl create p max_workers=2
	occupy p 7
	wait_for stat_is p active 2
	kpoolctl shutdown p --now --wait
	expect_files p state=terminated stats/completed=2 stats/dropped=5
}

test_destroy_waits_for_the_tasks()
{
	local first

	kpoolctl create p
	occupy p 1
	kpoolctl destroy p &
	first=$!
	wait_for state_is p shutdown
	expect_fail 124 '^$' timeout 0.5 kpoolctl destroy p
	kill -0 $first
	kpoolctl shutdown p --now
	wait $first
	expect_pools default
	threads_are p 0 || fail "a worker outlived its pool"
	kpoolctl create p
	expect_files p state=running stats/submitted=0
}

test_failed_write_is_a_failure()
{
	expect_fail 2 'cannot write.*No space' eval 'kpoolctl >/dev/full'
	expect_fail 2 'cannot write.*No space' eval 'kpoolctl -j show default >/dev/full'
	expect_fail 2 'cannot write' eval 'kpoolctl -j >&-'
}

run_tests "$@"
