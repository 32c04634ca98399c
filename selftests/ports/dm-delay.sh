#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# guest: disk=64
#
# dm-delay, moved to kpool by the general rules alone.

set -u
# shellcheck source=selftests/ports/common.bash
. "$(dirname "$0")/common.bash"

# Below 50 ms the driver uses a thread of its own instead.
TABLE="0 $SECTORS delay /dev/vda 0 50"

setup()
{
	load_port dm-delay
	make_mapped top "$TABLE"
	device=/dev/$(dmsetup info --columns --noheadings --options blkdevname top)
	find_pool 'kdelayd*'
}

test_io_is_delayed_and_goes_through_the_pool()
{
	local start=${EPOCHREALTIME/./}

	expect_pool ".module == \"dm_delay\" and $RECLAIM"
	dd if=/bin/bash of=$DEV bs=4k count=10 oflag=direct status=none
	((${EPOCHREALTIME/./} - start >= 10 * 45000)) || fail "the writes were not delayed"
	wait_for passed completed 9
	cmp -n 40k /bin/bash /dev/vda
	expect_eq "$(tasks_run)" "dm_delay flush_expired_bios"
}

# The driver has one task, on a timer, so nothing is sure to fill its pool.
data_survives_tuning()
{
	start_fio --filename=$DEV
	tune_under_fio "$1"
	finish_fio
	expect_every_task_ran
}
add_cases data_survives_tuning "${POLICIES[@]}"

# The driver gives all its queues one name, and two exist during a reload.
test_reload_under_io()
{
	local name

	start_fio --filename=$DEV
	for name in kdelayd.2 kdelayd; do
		await_io
		reload top "$TABLE"
		find_pool 'kdelayd*'
		expect_eq "$pool" $name
	done
	await_io
	finish_fio
	expect_every_task_ran
}

run_tests "$@"
