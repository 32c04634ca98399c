#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# guest: kernels=6.12,6.1 cpus=1 append=preempt=full
#
# KPOOL_FREEZABLE, with the real freezer. That patches kernel code, which can crash QEMU
# if there is a second CPU. It then spins for pm_test_delay, so it must be preemptible.

set -u
# shellcheck source=selftests/kmod/cases.sh
. "$(dirname "$0")/../kmod/cases.sh"

# freeze CASE
freeze()
{
	local seconds=0

	[[ $1 != only_freezable_pools_* ]] || seconds=1
	echo $seconds >/sys/module/suspend/parameters/pm_test_delay
	defer eval 'echo none >/sys/power/pm_test'
	echo freezer >/sys/power/pm_test
	run_case "freeze/$1" "$(</sys/power/pm_test)"
}

add_groups freeze
run_tests "$@"
