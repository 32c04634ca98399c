#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# kpoolctl tasks.

set -u
# shellcheck source=selftests/tests/interfaces.bash
. "$(dirname "$0")/interfaces.bash"

setup()
{
	kpoolctl create p max_workers=1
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
	expect_eq "$(as_nobody kpoolctl -j tasks p)" "$json" 'a second read'

	expect_match "$(kpoolctl tasks)" "^POOL +NAME +MODULE +COUNT +REJECTED +DROPPED +TIME +MEAN \
+P50 +P95 +P99 +P99.9 +MAX
p +load +kpool +100 +0 +0 +wait( +$time){6}
p +load +kpool +100 +0 +0 +run( +$time){5} +([0-9]{3}ms|[0-9]\.[0-9]{2}s)$"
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

run_tests "$@"
