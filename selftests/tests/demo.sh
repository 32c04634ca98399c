#!/bin/bash
# SPDX-License-Identifier: GPL-2.0

set -u
# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

MODULES=()
TIME_LIMIT=120

test_demo_resizes_and_verifies()
{
	local output

	output=$("$KPOOL_TOP/selftests/demo")
	expect_match "$output" 'echo 1 > /sys/class/kpool/disk/max_workers( +[0-9]+){4}'
	expect_match "$output" 'kpoolctl set disk max_workers=32( +[0-9]+){4}'
	expect_match "$output" 'verified [1-9][0-9]* by checksum.*fsck: +clean.*PASSED$'
}

run_tests "$@"
