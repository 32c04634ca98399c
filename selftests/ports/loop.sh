#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# guest: disk=64
#
# The loop driver, moved to kpool by the general rules alone.

set -u
# shellcheck source=selftests/ports/common.bash
. "$(dirname "$0")/common.bash"

GROUP=/sys/fs/cgroup/ports

setup()
{
	local disk

	load_port loop
	make_loop disk
	device=$disk
	find_pool "${device##*/}"
}

test_io_goes_through_the_pool()
{
	local completed

	expect_pool '.module == "loop" and .max_workers == 256 and .growth == "auto"'
	# User space cannot read a pool's flags.
	grep -q 'flags = KPOOL_FREEZABLE;' "$KPOOL_BUILD/ports/loop.c"
	wait_for settled
	completed=$(stat_of "$pool" completed)
	dd if=/bin/bash of="$device" bs=4k count=16 oflag=direct status=none
	wait_for passed completed "$completed"
	cmp -n 64k /bin/bash "$SCRATCH/disk.img"
	expect_eq "$(tasks_run)" "loop loop_rootcg_workfn"
}

# The driver has a task for each cgroup, and one for the root, where the journal is.
start_fio_in_a_cgroup()
{
	echo +io >"${GROUP%/*}/cgroup.subtree_control"
	mkdir $GROUP
	defer rmdir $GROUP
	echo $BASHPID >$GROUP/cgroup.procs
	start_fio "$@"
	echo $BASHPID >"${GROUP%/*}/cgroup.procs"
}

ext4_survives_tuning()
{
	mkfs.ext4 -q "$device"
	mount "$device" /mnt
	defer eval '! mountpoint -q /mnt || umount /mnt'

	start_fio_in_a_cgroup --directory=/mnt --fsync=50 --unlink=1
	tune_under_fio "$1"
	await_overflow
	finish_fio
	umount /mnt

	expect_every_task_ran
	expect_eq "$(tasks_run)" $'loop loop_rootcg_workfn\nloop loop_workfn'
	e2fsck -fn "$device"
}
add_cases ext4_survives_tuning "${POLICIES[@]}"

test_custom_policy_is_refused()
{
	expect_fail 2 'needs a handler' kpoolctl set "$pool" reject_policy=custom
}

run_tests "$@"
