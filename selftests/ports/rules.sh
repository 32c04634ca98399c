#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# guest: disk=64
#
# The general rules: what they convert behaves as before, and the rest is reported.

set -u
# shellcheck source=selftests/ports/common.bash
. "$(dirname "$0")/common.bash"

PORTS=$KPOOL_TOP/selftests/ports
CONVERT=$KPOOL_TOP/tools/coccinelle/from-workqueue

# The harness fails a test on the warning of a check in the module.
same_before_and_after()
{
	insmod "$KPOOL_BUILD/ports/sample_stock.ko" run="$1"
	expect_eq "$(ls "$POOLS")" default
	rmmod sample_stock
	load_port sample_ported run="$1"
	rmmod sample_ported
	expect_eq "$(dmesg | grep -c "sample: $1 is over")" 2
	expect_eq "$(ls "$POOLS")" default
}
mapfile -t cases < <(sed -n 's/^\t{ "\(.*\)", case_.*/\1/p' "$PORTS/sample.c")
add_cases same_before_and_after "${cases[@]}"

test_flags_and_limits_carry_over()
{
	load_port sample_ported
	pool=sample expect_pool '.workers == 0 and .max_workers == 3'
	pool=sample.2 expect_pool "$RECLAIM and .max_workers == 2 * $(nproc)"
	pool=sample_7 expect_pool '.nice == -20 and .max_workers == 256 and .growth == "auto"'
	find_pool 'a_name_that_is_longer_*'
	expect_pool "$RECLAIM and (.name | length) == 48"
	for pool in "$pool" sample_ordered; do
		expect_fail 2 'ordered pool' kpoolctl set "$pool" max_workers=2
	done
}

test_unsafe_calls_are_left_and_reported()
{
	local status=0

	cd "$SCRATCH"
	cp "$PORTS"/unsafe.[ch] .
	"$CONVERT" unsafe.[ch] >report || status=$?
	expect_eq $status 2
	# Each marked line, and no other, is reported, and is as it was.
	diff <(sed -n 's/^unsafe.c:[0-9]*: left: //p' report) \
		<(sed -n '\|/\* left \*/|s/^\s*//p' "$PORTS/unsafe.c")
	expect_match "$(<report)" 'renew\(\): check that &dev->again may start'
	expect_match "$(<unsafe.h)" '#include <kpool.h>.*struct kpool_timed early'
}

test_a_failed_pass_changes_nothing()
{
	cd "$SCRATCH"
	cp "$PORTS/unsafe.h" .
	echo '@@ nonsense' >bad.cocci
	expect_fail 1 'no file missing.c' "$CONVERT" unsafe.h missing.c
	expect_fail 1 'nothing is changed' "$CONVERT" --rules bad.cocci unsafe.h
	cmp "$PORTS/unsafe.h" unsafe.h
}

run_tests "$@"
