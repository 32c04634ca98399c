#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# guest: append=isolcpus=1
#
# A machine with an isolated CPU.

set -u
# shellcheck source=selftests/tests/interfaces.bash
. "$(dirname "$0")/interfaces.bash"

test_workers_spare_an_isolated_cpu()
{
	local pool

	kpoolctl create p core_workers=8
	for pool in default p; do
		expect_files $pool cpus=0,2-3
		kpoolctl load $pool --spin 5ms --count 8 --wait
		find_workers $pool
		workers_may_use 0,2-3 || fail "a worker of $pool may use CPU 1"
		workers_have 39 '[023]' || fail "a worker of $pool ran on CPU 1"
	done
}

test_operator_may_choose_it()
{
	kpoolctl set default cpus=1 core_workers=2
	kpoolctl prestart default
	wait_for threads_are default 2
	wait_for workers_may_use 1
	set_setting default cpus default
	wait_for workers_may_use 0,2-3
}

run_tests "$@"
