#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# guest: kernels=6.12,6.1
#
# The rules of the kernel API, one to a case. The cases are in selftests/kmod.

set -u
# shellcheck source=selftests/kmod/cases.sh
. "$(dirname "$0")/../kmod/cases.sh"

test_failures_are_counted_by_name()
{
	kpoolctl create p max_workers=1 queue_capacity=0 reject_policy=caller_runs
	defer kpoolctl destroy p
	run_case failure/each_kind_fails p
	expect_eq "$(kpoolctl -j tasks p |
		jq -r 'map("\(.name):\(.failed)/\(.count)") | sort | join(" ")')" \
		"droppable:3/4 future:2/4 plain:0/2 timer:1/1"
}

add_groups create admission resize policy block drop cancel reentry move state \
	future group batch delayed periodic closing hook ordered grow
run_tests "$@"
