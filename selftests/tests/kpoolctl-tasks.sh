#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# kpoolctl tasks and workers.

set -u
# shellcheck source=selftests/tests/watching.bash
. "$(dirname "$0")/watching.bash"

setup()
{
	kpoolctl create p max_workers=1
}

# Hundredths of a second since boot.
uptime_cs()
{
	local seconds

	read -r seconds _ </proc/uptime
	echo $((10#${seconds/./}))
}

# open_window NAME ARGUMENT...: holds "tasks --interval" between its two reads.
open_window()
{
	local pid

	for _ in {1..10}; do
		kpoolctl -j tasks --interval 300ms "${@:2}" &>"$SCRATCH/$1" &
		pid=$!
		printf -v "$1" %s $pid
		! stop_between_reads $pid || return 0
		kill -KILL $pid 2>/dev/null || true
	done
	fail 'never caught kpoolctl between its reads'
}

# close_window NAME: sets OUTPUT, and returns kpoolctl's status.
close_window()
{
	local status=0

	kill -CONT "${!1}"
	wait "${!1}" || status=$?
	OUTPUT=$(<"$SCRATCH/$1")
	return $status
}

test_no_tasks_yet()
{
	expect_eq "$(kpoolctl tasks)" 'No tasks so far.'
	expect_eq "$(kpoolctl -j tasks p)" '[]'
}

test_percentiles_find_the_slow_few()
{
	local time='[0-9.]+[num]?s' json

	kpoolctl load p --noop --count 98 --wait
	kpoolctl load p --sleep 200ms --count 2 --wait
	json=$(kpoolctl -j tasks p)
	expect_json "$json" 'length == 1 and (.[0] | .pool == "p" and .name == "load" and
		.module == "kpool" and .count == 100 and .run_p95_ns < 100e6 and
		.run_p99_ns >= 190e6 and .run_max_ns >= 200e6 and .wait_max_ns >= 100e6 and
		.run_p999_ns >= 0.95 * .run_max_ns and
		.run_mean_ns >= 4e6 and .run_mean_ns < .run_max_ns / 10 and
		all([.run_p50_ns, .run_p95_ns, .run_p99_ns, .run_p999_ns, .run_max_ns],
		    [.wait_p50_ns, .wait_p95_ns, .wait_p99_ns, .wait_p999_ns, .wait_max_ns];
		    . == sort and .[0] > 0) and .wait_mean_ns > 0)'
	expect_json "$json $(as_nobody kpoolctl -j tasks p)" \
		'map(.[0] | del(.rate)) | .[0] == .[1]' --slurp

	expect_match "$(kpoolctl tasks)" "^POOL +NAME +MODULE +COUNT +RATE/s +REJECTED +DROPPED \
+FAILED +TIME +MEAN +P50 +P95 +P99 +P99.9 +MAX
p +load +kpool +100 +[0-9.]+ +0 +0 +0 +wait( +$time){6}
p +load +kpool +100 +[0-9.]+ +0 +0 +0 +run( +$time){5} +([0-9]{3}ms|[0-9]\.[0-9]{2}s)$"
}

test_name_that_never_ran_shows_its_losses()
{
	set_setting p queue_capacity 0
	occupy p 1
	kpoolctl load p --noop --count 3 --name lost
	set_setting p reject_policy discard
	kpoolctl load p --noop --name lost --wait
	expect_json "$(kpoolctl -j tasks p)" '.[] | select(.name == "lost") |
		[.count, .rejected, .dropped, .run_mean_ns, .run_p99_ns] == [0, 3, 1, 0, 0]'
}

test_sums_by_pool_and_by_module()
{
	kpoolctl load p --noop --count 3 --name a --wait
	kpoolctl load p --sleep 50ms --name b --wait
	kpoolctl load default --noop --count 5 --name a --wait
	expect_json "$(kpoolctl -j tasks; kpoolctl -j tasks p --by-module
		kpoolctl -j tasks --by-pool; kpoolctl -j tasks --by-module)" '
		map(map([.pool, .name, .module, .count])) == [
			[["default", "a", "kpool", 5], ["p", "a", "kpool", 3], ["p", "b", "kpool", 1]],
			[[null, null, "kpool", 4]],
			[["default", null, null, 5], ["p", null, null, 4]],
			[[null, null, "kpool", 9]]] and
		.[3][0].run_max_ns == (.[0] | map(.run_max_ns) | max) and
		.[3][0].run_p99_ns >= 47e6' --slurp
	expect_match "$(kpoolctl tasks --by-pool)" $'^POOL +COUNT .*\np +4 '
	expect_match "$(kpoolctl tasks --by-module)" $'^MODULE +COUNT .*\nkpool +9 '
}

test_hostile_names_stay_text()
{
	local name text json

	for name in $'a\e[2J\n\x7f' 'b"\%s%n' $'c\xff\xc0' $'d\xc2\x9b\xe2\x80\xae'; do
		kpoolctl load p --noop --name "$name" --wait
	done
	text=$(kpoolctl tasks)
	json=$(kpoolctl -j tasks)
	expect_match "$text$json" $'^[ -~\n]*$'
	for name in 'a\x1b[2J\x0a\x7f' 'b"\%s%n' 'c\xff\xc0' 'd\xc2\x9b\xe2\x80\xae'; do
		[[ $text == *" $name "* ]] || fail "no $name in $text"
	done
	expect_json "$json" \
		'map(.name) == ["a\u001b[2J\n\u007f", "b\"\\%s%n", "c\\xff\\xc0", "d\u009b\u202e"]'
}

test_rate_is_since_the_pool_was_made()
{
	local before made asked json

	before=$(uptime_cs)
	kpoolctl create q
	made=$(uptime_cs)
	kpoolctl load q --sleep 100ms --count 8 --wait
	asked=$(uptime_cs)
	json=$(kpoolctl -j tasks q)
	expect_json "$json" ".[0] | 100 * .count / .rate |
		. >= $((asked - made - 1)) and . <= $(($(uptime_cs) - before + 1))"
}

test_window_covers_only_its_own_tasks()
{
	local start

	kpoolctl set p queue_capacity=9
	kpoolctl load p --sleep 30ms --count 12 --name many --wait
	kpoolctl load p --sleep 300ms --name many --wait
	kpoolctl load p --sleep 100ms --name one --wait
	kpoolctl load p --noop --name past --wait
	start=$(uptime_cs)
	open_window names p
	kpoolctl load p --sleep 10ms --count 8 --name many --wait
	kpoolctl load p --sleep 5ms --name one --wait
	kpoolctl load p --noop --count 2 --name new --wait
	close_window names
	expect_json "$OUTPUT" "map([.name, .count, .rejected]) ==
			[[\"many\", 8, 0], [\"new\", 2, 0], [\"one\", 1, 0], [\"past\", 0, 0]] and
		all(.[:3][]; 100 * .count / .rate | . >= 30 and . <= $(($(uptime_cs) - start + 1)))"
	# The 300 ms are out of the window, so its max comes from its own top bucket.
	expect_json "$OUTPUT" '(.[0] | .run_p50_ns >= 9.5e6 and .run_p999_ns <= .run_max_ns and
			.run_p999_ns >= 0.96 * .run_max_ns and .run_mean_ns <= .run_max_ns) and
		(.[2] | .run_max_ns == .run_mean_ns and .run_max_ns >= 5e6) and
		(.[3] | [.[] | numbers] | unique == [0])'
}

test_window_follows_pools_that_come_and_go()
{
	local pool

	kpoolctl create gone
	for pool in default gone p; do
		kpoolctl load $pool --noop --count 5 --wait
	done
	open_window pools
	open_window modules --by-module
	open_window missing gone
	kpoolctl destroy gone
	kpoolctl destroy p
	kpoolctl create p
	kpoolctl create young
	kpoolctl load default --noop --wait
	kpoolctl load p --noop --count 2 --wait
	kpoolctl load young --noop --count 4 --wait

	close_window pools
	expect_json "$OUTPUT" 'map([.pool, .count]) == [["default", 1], ["p", 2], ["young", 4]]'
	close_window modules
	expect_json "$OUTPUT" 'map([.module, .count]) == [["kpool", 7]]'
	close_window missing && fail 'a window on a pool that has gone succeeded'
	expect_match "$OUTPUT" "^kpoolctl: gone: .*'kpoolctl list' names the pools"
}

test_bad_interval()
{
	expect_fail 2 "'5' is not a time" kpoolctl tasks --interval 5
	expect_fail 2 'give 1ms to 86400s' kpoolctl tasks --interval 0s
	expect_fail 2 'give 1ms to 86400s' kpoolctl tasks --interval 86401s
	expect_fail 2 "did you mean 'default'" kpoolctl tasks defualt --interval 3600s
}

workers_are()
{
	[[ $(kpoolctl workers "$1") =~ $2 ]]
}

test_workers_show_their_tasks_longest_first()
{
	local time='[0-9.]+[num]?s' start

	kpoolctl set p core_workers=3
	expect_eq "$(kpoolctl workers p) $(kpoolctl -j workers p)" 'No workers now. []'
	kpoolctl prestart p
	start=$(uptime_cs)
	kpoolctl load p --sleep 3600s --name $'old\e[2J'
	wait_for stat_is p active 1
	kpoolctl load p --spin 3600s --name young
	wait_for workers_are p "^ *PID +WORKER +STATE +TASK +MODULE +TIME
 *[0-9]+ +[0-9] +sleeping +old.x1b.2J +kpool +$time
 *[0-9]+ +[0-9] +running +young +kpool +$time
 *[0-9]+ +[0-9] +idle +- +- +$time$"

	find_workers p
	expect_json "$(as_nobody kpoolctl -j workers p)" "
		(map(.pid) | sort) == ([${WORKERS[*]/%/,} empty] | sort) and
		map(.task) == [\"old\\u001b[2J\", \"young\", null] and all(.pool == \"p\") and
		.[1].time_ns > 0 and .[0].time_ns > .[1].time_ns and
		.[0].time_ns <= $(($(uptime_cs) - start + 1))e7"
	expect_fail 2 "did you mean 'default'" kpoolctl workers defualt
}

run_tests "$@"
