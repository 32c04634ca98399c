#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# guest: disk=64
#
# dm-crypt, moved to kpool by the general rules and dm-crypt.cocci.

set -u
# shellcheck source=selftests/ports/common.bash
. "$(dirname "$0")/common.bash"

KEY=$SCRATCH/key

# unlock [OPTION...]
unlock()
{
	cryptsetup open --key-file "$KEY" "$@" /dev/vda top
	defer remove_mapped top
	device=/dev/$(dmsetup info --columns --noheadings --options blkdevname top)
}

setup()
{
	load_port dm-crypt
	[[ ! -e $KEY ]] || return 0
	echo "a passphrase" >"$KEY"
	cryptsetup luksFormat --batch-mode --pbkdf pbkdf2 --pbkdf-force-iterations 1000 \
		--luks2-keyslots-size 256k --offset 2048 /dev/vda "$KEY"
}

test_each_request_is_a_task_and_stock_reads_the_data()
{
	unlock
	find_pool 'kcryptd-*'
	expect_pool ".module == \"dm_crypt\" and .nice == 0 and $RECLAIM"
	dd if=/bin/bash of=$DEV bs=4k count=100 oflag=direct status=none
	dd if=$DEV bs=4k count=100 iflag=direct status=none | cmp -n 400k /bin/bash
	wait_for stat_is "$pool" completed 200
	expect_eq "$(tasks_run)" "dm_crypt kcryptd_crypt"
	cryptsetup close top
	expect_eq "$(ls "$POOLS")" default
	expect_fail 1 differ cmp -n 4k -i 0:1M /bin/bash /dev/vda

	rmmod dm-crypt
	modprobe dm-crypt
	defer rmmod dm-crypt
	unlock
	expect_eq "$(ls "$POOLS")" default
	cmp -n 400k /bin/bash $DEV
}

luks_survives_tuning()
{
	unlock
	find_pool 'kcryptd-*'
	start_fio --filename=$DEV
	tune_under_fio "$1"
	await_overflow
	finish_fio
	expect_every_task_ran
}
add_cases luks_survives_tuning "${POLICIES[@]}"

# Reads that end in a hard interrupt still need the pool.
test_options_survive_a_refresh_under_io()
{
	unlock --perf-same_cpu_crypt
	find_pool 'kcryptd-*'
	start_fio --filename=$DEV
	await_io
	cryptsetup refresh --key-file "$KEY" --perf-no_read_workqueue --perf-no_write_workqueue top
	expect_match "$(dmsetup table top)" 'no_read_workqueue no_write_workqueue'
	find_pool 'kcryptd-*'
	await_io
	finish_fio
	expect_every_task_ran
}

test_high_priority_reaches_both_pools()
{
	local name key

	printf -v key %064d 1
	make_mapped top "0 $SECTORS crypt aes-cbc-plain64 $key 0 /dev/vda 2048 1 high_priority"
	for name in kcryptd kcryptd_io; do
		find_pool "$name-*"
		expect_eq "$(setting_of "$pool" nice)" -20
	done
}

run_tests "$@"
