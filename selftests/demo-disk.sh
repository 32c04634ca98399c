# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # selftests/demo sets scratch
#
# The first part of selftests/demo: resizes a pool under a disk that fio is
# verifying. Every change has to take effect, and the data to come through whole.

STEP_SECONDS=2
SECTORS=$((128 * 2048))
POOL=/sys/class/kpool/disk
COLUMNS_FORMAT='  %-57s%8s%7s%7s%7s\n'

fio_pid=''

figure()
{
	echo "$(<"$POOL/stats/$1")"
}

check_fio_runs()
{
	kill -0 "$fio_pid" 2>/dev/null || fail "fio stopped early"
}

# watch_pool LABEL: prints the pool's figures after STEP_SECONDS.
watch_pool()
{
	local before start rate figures workers active queued

	before=$(figure completed) start=${EPOCHREALTIME//[.,]/}
	sleep $STEP_SECONDS
	rate=$((($(figure completed) - before) * 1000000 / (${EPOCHREALTIME//[.,]/} - start)))
	check_fio_runs
	# One line of status has all three from the same instant.
	figures=$(dmsetup status demo)
	read -r _ _ _ workers active queued <<<"$figures"
	# shellcheck disable=SC2059
	printf "$COLUMNS_FORMAT" "$1" "$workers" "$active" "$queued" "$rate"
}

# change COMMAND SETTING VALUE: after COMMAND, SETTING must read as VALUE.
change()
{
	eval "$1" || fail "$1"
	[[ $(<"$POOL/$2") == "$3" ]] || fail "$2 is not $3 after: $1"
	watch_pool "# $1"
}

by_sysfs()
{
	change "echo $2 > $POOL/$1" "$1" "$2"
}

by_kpoolctl()
{
	change "kpoolctl set disk $*" "${1%=*}" "${1#*=}"
}

set_up()
{
	heading "A disk that takes 5 ms for each request, behind a pool named 'disk'"
	modprobe null_blk memory_backed=1 gb=1 irqmode=2 completion_nsec=5000000 ||
		fail "cannot make the disk"
	show 'modprobe -a kpool dm-kpool'
	show "dmsetup create demo --table '0 $SECTORS kpool /dev/nullb0 disk'"
	show 'mkfs.ext4 -q -b 4096 -E lazy_itable_init=0 /dev/mapper/demo'
	show 'mount /dev/mapper/demo /mnt'
	show 'kpoolctl list'
}

start_fio()
{
	local idle

	idle=$(figure completed)
	fio --directory=/mnt --trigger-file="$scratch/stop" --output-format=json \
		--output="$scratch/fio.json" "$KPOOL_TOP/selftests/verify.fio" &>"$scratch/fio.log" &
	fio_pid=$!
	until (($(figure completed) > idle + 200)); do
		check_fio_runs
		sleep 0.1
	done
}

resize()
{
	heading "fio keeps 32 requests going. Each holds a worker, so the pool sets the pace"
	start_fio
	# shellcheck disable=SC2059
	printf "$COLUMNS_FORMAT" '' workers active queued IOPS
	watch_pool "as created, with max_workers at $(<$POOL/max_workers)"
	by_sysfs max_workers 2
	by_sysfs max_workers 16
	by_kpoolctl max_workers=32
	by_kpoolctl max_workers=4 queue_capacity=8
	by_sysfs queue_capacity 0
	by_sysfs max_workers 1
	by_kpoolctl max_workers=24 queue_capacity=default
}

judge()
{
	local counts written verified lost

	: >"$scratch/stop"
	wait "$fio_pid" || fail "fio found an error"
	heading "Every request was timed, in the queue and on the disk"
	show 'kpoolctl tasks disk'

	counts=$(jq -er '.jobs[0] | select(.error == 0 and .read.total_ios > 0) |
		"\(.write.total_ios) \(.read.total_ios)"' "$scratch/fio.json") ||
		fail "fio verified nothing"
	read -r written verified <<<"$counts"
	umount /mnt || fail "cannot unmount"
	lost=$(($(figure rejected) + $(figure dropped)))
	((lost == 0)) || fail "the pool refused or dropped $lost requests"

	heading "The verdict"
	echo "  fio:   wrote $written blocks, verified $verified by checksum, found no error"
	echo "  pool:  was full $(figure saturated) times and made fio wait; refused or dropped nothing"
	e2fsck -fn /dev/mapper/demo &>"$scratch/fsck.log" || fail "fsck: $(<"$scratch/fsck.log")"
	echo "  fsck:  clean"
}

remove_disk()
{
	: >"$scratch/stop"
	[[ -z $fio_pid ]] || wait "$fio_pid" 2>/dev/null || true
	! mountpoint -q /mnt || umount /mnt
	[[ ! -e /dev/mapper/demo ]] || dmsetup remove demo
	[[ ! -e /sys/module/null_blk ]] || rmmod null_blk
}

demo_disk()
{
	set_up
	resize
	judge
	remove_disk
}
