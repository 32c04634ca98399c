#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What export writes, and what apply makes of well-formed files.

set -u
# shellcheck source=selftests/tests/config.bash
. "$(dirname "$0")/config.bash"

TIME_LIMIT=180

reload_kpool()
{
	rmmod kpool
	modprobe kpool
}

test_export_has_only_what_was_given()
{
	modprobe kpool_example
	kpoolctl create web max_workers=32 growth=workers_first cpus=0,2-3
	set_setting primes nice 5
	expect_lines "$(kpoolctl export)" '[pool default]' '' '[pool primes]' 'nice = 5' '' \
		'[pool web]' 'create = yes' 'max_workers = 32' 'growth = workers_first' \
		'cpus = 0,2-3'
	expect_json "$(kpoolctl -j export)" '. == [{name: "default"}, {name: "primes", nice: 5},
		{name: "web", create: true, max_workers: 32, growth: "workers_first",
		 cpus: "0,2-3"}]'
	expect_lines "$(kpoolctl export primes)" '[pool primes]' 'nice = 5'
	expect_match "$(kpoolctl export primes --all)" $'\nreject_policy = caller_runs\n'
	expect_fail 2 "did you mean 'web'" kpoolctl export wbe
}

test_export_reads_back_on_a_fresh_module()
{
	local before file

	kpoolctl create "$LONGEST_NAME" "${SAMPLE_WORDS[@]}"
	kpoolctl create "${LONGEST_NAME%?}x"
	kpoolctl set default queue_capacity=9 owner=7
	# Core leaves max and the limit behind where it pulled them.
	kpoolctl create a.b:c-d core_workers=300
	set_setting a.b:c-d core_workers 2
	before=$(kpoolctl export --all)
	echo "$before" >all.conf
	kpoolctl export >given.conf

	for file in given.conf all.conf; do
		expect_eq "$(kpoolctl apply $file --dry-run 2>&1)" ''
		reload_kpool
		kpoolctl apply $file
		expect_eq "$(kpoolctl export --all)" "$before"
		expect_eq "$(kpoolctl export)" "$(<$file)"
	done
	expect_files "$LONGEST_NAME" "${SAMPLE_WORDS[@]}"
	expect_files a.b:c-d core_workers=2 max_workers=300 worker_limit=300
}

test_export_has_the_limits_that_module_parameters_raised()
{
	rmmod kpool
	modprobe kpool max_workers=1000 queue_capacity=70000
	kpoolctl export >a.conf
	reload_kpool
	kpoolctl apply a.conf
	expect_files default max_workers=1000 worker_limit=1000 queue_limit=70000
}

test_pool_that_was_shut_down_is_not_made_again()
{
	kpoolctl create web nice=3
	kpoolctl shutdown web --wait
	kpoolctl export web >web.conf
	expect_lines "$(<web.conf)" '[pool web]' \
		'# Its state is terminated, so this does not create it.' 'nice = 3'
	kpoolctl apply web.conf
	expect_refusal 2 'web exists, but its state is terminated; destroy it' \
		'[pool web]' 'create = yes'
	reload_kpool
	kpoolctl apply web.conf
	expect_pools default
}

test_dry_run_prints_what_a_real_run_does()
{
	local lines=('set default: core_workers 4 -> 20, max_workers 16 -> 20'
		'create web: core_workers=2, max_workers=2, cpus=0-1')

	write a.conf '[pool web]' 'create = yes' 'max_workers = 2' 'cpus = 1,0' \
		'[pool default]' 'core_workers = 20' 'nice = 0'
	expect_lines "$(kpoolctl apply a.conf --dry-run)" "${lines[@]}"
	expect_json "$(kpoolctl -j apply a.conf --dry-run)" '. == {dry_run: true, absent: [],
		pools: [{pool: "default", op: "set",
		 changes: {core_workers: {old: 4, new: 20}, max_workers: {old: 16, new: 20}}},
		{pool: "web", op: "create", changes: {core_workers: {old: null, new: 2},
		 max_workers: {old: null, new: 2}, cpus: {old: null, new: "0-1"}}}]}'
	expect_eq "$(kpoolctl export)" '[pool default]'

	expect_lines "$(kpoolctl apply - <a.conf)" "${lines[@]}"
	expect_defaults web core_workers=2 max_workers=2 cpus=0-1
	expect_lines "$(kpoolctl export default)" '[pool default]' 'core_workers = 20' 'nice = 0'
}

test_manual_shows_real_output()
{
	local manual=$KPOOL_TOP/docs/config.md

	# shellcheck disable=SC2016
	sed -n '/^```ini/,/^```$/{//!p}' "$manual" >pools.conf
	expect_eq "$(kpoolctl apply pools.conf 2>&1)" \
		"$(sed -n '/^    # kpoolctl apply pools.conf/,/^$/{//!s/^    //p}' "$manual")"
}

test_later_sections_and_files_win_in_one_change()
{
	mkdir d
	write d/10-all.conf '[pool *]' 'nice = 1' 'queue_capacity = 5' '[pool gone]' 'create = yes'
	write d/9-web.conf '[pool web1]' 'create = yes' '[pool web10]' 'create = yes' \
		'[pool web[0-9]]' 'nice = 2' '[pool ?efault]' 'nice = 3' '[pool g*]' 'create = no'
	write d/.hidden.conf junk
	write d/9-web.conf~ junk
	write last.ini '[pool default]' 'queue_capacity = 6'
	kpoolctl apply d last.ini
	expect_pools default web1 web10
	expect_files web1 nice=2 queue_capacity=5
	expect_files web10 nice=1 queue_capacity=5
	expect_files default nice=3 queue_capacity=6
	expect_eq "$(kpoolctl -j log | jq -c 'map(select(.via == "netlink") | .op)')" \
		'["set","create","create"]'
}

test_core_and_max_pull_each_other_across_sections()
{
	kpoolctl create e max_workers=5
	write a.conf '[pool a]' 'create = yes' 'core_workers = 8' '[pool a]' 'max_workers = 3' \
		'[pool b]' 'create = yes' 'max_workers = 3' '[pool b]' 'core_workers = 8' \
		'[pool c]' 'create = yes' 'core_workers = 8' '[pool c]' 'max_workers = 3' \
		'[pool c]' 'max_workers = 9' \
		'[pool e]' 'core_workers = 8' '[pool e]' 'max_workers = default'
	kpoolctl apply a.conf
	expect_files a core_workers=3 max_workers=3
	expect_files b core_workers=8 max_workers=8
	expect_files c core_workers=8 max_workers=9
	expect_files e core_workers=5 max_workers=5
	expect_eq "$(kpoolctl apply a.conf 2>&1)" ''
}

test_absent_pool_is_mentioned_and_not_made()
{
	write a.conf '[pool primes]' 'reject_policy = custom' 'cpus = 4000' '[pool disk*]' \
		'[pool default]' 'nice = 1'
	expect_match "$(kpoolctl apply a.conf 2>&1 >/dev/null)" \
		"^a.conf:1: note: no pool is named 'primes'.*a.conf:4: note: no pool matches 'disk"
	expect_pools default
	expect_files default nice=1
	expect_json "$(kpoolctl -j apply a.conf 2>&1)" '. == {dry_run: false, pools: [], absent: [
		{pool: "primes", file: "a.conf", line: 1},
		{pool: "disk*", file: "a.conf", line: 4}]}'
}

test_pool_option_leaves_the_others()
{
	write a.conf '[pool *]' 'nice = 1' '[pool a]' 'create = yes' '[pool b]' 'create = yes'
	expect_lines "$(kpoolctl apply a.conf --pool b 2>&1)" 'create b: nice=1'
	expect_eq "$(kpoolctl apply a.conf --pool c 2>&1)" "kpoolctl: note: no pool is named 'c'"
	expect_pools b default
	expect_files default nice=0
}

test_refusal_by_the_kernel_names_the_line_and_changes_nothing()
{
	local good=('[pool a]' 'create = yes' '[pool default]' 'nice = 1') log

	modprobe kpool_example
	log=$(kpoolctl -j log)
	expect_refusal 6 'primes: max_workers must not exceed worker_limit; .* worker_limit=256$' \
		"${good[@]}" '[pool p*]' 'max_workers = 300' 'nice = 2'
	expect_refusal 9 'z: core_timeout needs a keepalive_ms above 0$' \
		"${good[@]}" '[pool z]' 'keepalive_ms = 0' 'create = yes' \
		'[pool z]' 'core_timeout = 1'
	expect_refusal 5 'default: cpus must list CPUs' "${good[@]}" 'cpus = 4000'
	expect_refusal 6 'cpus must list CPUs' "${good[@]}" '[pool absent]' 'cpus = 0..3'
	expect_refusal 6 'primes is a private pool of the module kpool_example' \
		"${good[@]}" '[pool primes]' 'create = yes'
	expect_eq "$(kpoolctl -j log)" "$log"
	expect_pools default primes
	expect_files default nice=0
}

test_owner_goes_by_name_and_may_apply_an_export()
{
	kpoolctl create web owner=daemon
	expect_files web owner=1
	kpoolctl set web owner=root
	expect_files web owner=0
	expect_fail 2 "'nobdy' is not .* a known user" kpoolctl set web owner=nobdy
	kpoolctl apply - <<<$'[pool web]\nowner = nobody'
	expect_files web owner=65534

	kpoolctl export web --all >web.conf
	write more.conf '[pool web]' 'max_workers = 7' 'rt_priority = default'
	expect_lines "$(as_nobody kpoolctl apply web.conf more.conf)" 'set web: max_workers 16 -> 7'

	write more.conf '[pool web]' 'nice = -1' 'max_workers = 8'
	expect_fail 2 '^more.conf:2: web: .*CAP_SYS_ADMIN' \
		as_nobody kpoolctl apply web.conf more.conf
	write more.conf '[pool x]' 'create = yes' 'nice = 1'
	expect_fail 2 '^more.conf:2: x: .*CAP_SYS_ADMIN' as_nobody kpoolctl apply web.conf more.conf
	write more.conf '[pool default]' 'max_workers = 8'
	expect_fail 2 '^more.conf:1: default: .*owner' as_nobody kpoolctl apply web.conf more.conf
	expect_files web max_workers=7 nice=0
}

# pause_apply LINE...: an apply of these lines stops between its check and its first change,
# since its notes on absent pools are more than a pipe holds.
pause_apply()
{
	write paused.conf "$@" "[pool absent"{1..1500}"]"
	exec {paused}< <(kpoolctl apply paused.conf 2>&1 && echo "status 0" || echo "status $?")
	read -r -u "$paused"
}

# resume_apply: prints all it says but for those notes, and its status.
resume_apply()
{
	grep -v ': note: ' <&"$paused"
}

test_pools_may_come_and_go_during_an_apply()
{
	kpoolctl create gone
	kpoolctl create needed
	pause_apply '[pool web]' 'create = yes' '[pool needed]' 'create = yes' \
		'[pool [gnw]*]' 'nice = 2'
	kpoolctl create web nice=1
	kpoolctl destroy gone
	kpoolctl destroy needed
	expect_lines "$(resume_apply)" 'create needed: nice=2' 'set web: nice 1 -> 2' 'status 0'
	expect_pools default needed web
	expect_files web nice=2
}

test_failure_half_way_is_put_back()
{
	local before

	kpoolctl create web
	kpoolctl set default nice=1
	before=$(kpoolctl export default)
	pause_apply '[pool a]' 'create = yes' '[pool default]' 'core_workers = 20' 'nice = 2' \
		'[pool web]' 'max_workers = 100'
	set_setting web worker_limit 50
	expect_match "$(resume_apply)" \
		$'^paused.conf:7: web: max_workers .* were put back\nstatus 2$'
	expect_pools default web
	expect_defaults default growth=workers_first nice=1
	expect_eq "$(kpoolctl export default)" "$before"
}

test_applies_at_once_all_succeed()
{
	local pids=() pid pools

	printf '[pool p%d]\ncreate = yes\nnice = 3\n' {1..30} >a.conf
	for _ in 1 2 3 4; do
		kpoolctl apply a.conf >>made &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do
		wait "$pid"
	done
	pools=("$POOLS"/p*)
	expect_eq "${#pools[@]} $(grep -c ^create made)" '30 30'
}

log_and_figures()
{
	kpoolctl -j log
	kpoolctl -j tasks | grep -E '"(count|run_max_ns)"'
	grep . $POOLS/web/stats/*
}

test_same_file_100_times_disturbs_nothing()
{
	local before pids

	write a.conf '[pool *]' 'max_workers = 2' 'nice = 1' \
		'[pool web]' 'create = yes' 'core_workers = 3' 'nice = 2' 'cpus = 1,0'
	kpoolctl apply a.conf
	kpoolctl prestart web
	kpoolctl load web --noop --count 10 --wait
	wait_for threads_are web 3
	wait_for stat_is web completed 10
	pids=${WORKERS[*]}
	before=$(log_and_figures)

	for _ in {1..100}; do
		kpoolctl apply a.conf
	done >said 2>&1
	expect_eq "$(<said)" ''
	find_workers web
	expect_eq "${WORKERS[*]}" "$pids"
	expect_eq "$(log_and_figures)" "$before"
}

run_tests "$@"
