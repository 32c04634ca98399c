#!/bin/bash
# SPDX-License-Identifier: GPL-2.0

set -u
# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

MODULES=()
TIME_LIMIT=120

# expect_outage OUTPUT POOL KIND DIAGNOSIS SETTING OLD NEW: told in this order.
expect_outage()
{
	local on=$'[^\n]*'

	expect_match "$1" "$2$on$3${on}firing.*$2 +report .*$4.*kpoolctl set $2 $5=$7"
	expect_match "$1" "set $2 .*$2$on$3${on}cleared.*kpoolctl log $2.*$5$on$6$on$7"
}

test_demo_resizes_verifies_and_mends_both_outages()
{
	local output

	output=$("$KPOOL_TOP/selftests/demo")
	expect_match "$output" 'echo 1 > /sys/class/kpool/disk/max_workers( +[0-9]+){4}'
	expect_match "$output" 'kpoolctl set disk max_workers=32( +[0-9]+){4}'
	expect_match "$output" 'verified [1-9][0-9]* by checksum.*fsck: +clean'
	expect_outage "$output" web reject '4 of 4 workers' max_workers 4 32
	expect_outage "$output" api wait 'only 2 of 64 workers' growth queue_first workers_first
	expect_match "$output" 'PASSED$'
}

run_tests "$@"
