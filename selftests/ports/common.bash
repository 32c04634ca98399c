# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# What the tests of the ported drivers share. A test sets "pool" to the driver's
# pool, and "device" to the block device whose I/O goes through it.

# shellcheck source=selftests/tests/dm-common.bash
. "$(dirname "$0")/../tests/dm-common.bash"

MODULES=(kpool dm-mod)
POLICIES=(abort caller_runs discard discard_oldest block)
TIME_LIMIT=120
# For expect_pool: only KPOOL_RECLAIM gives a pool a worker before its first task.
RECLAIM='.submitted == 0 and .workers == 1'

pool='' device=''

# load_port NAME [PARAMETER...]: fails if the stock module is there already.
load_port()
{
	local file=$KPOOL_BUILD/ports/$1.ko module=${1//-/_}

	insmod "$file" "${@:2}"
	expect_match "$(<"/sys/module/$module/taint")" O
	[[ -e /sys/module/kpool/holders/$module ]] || fail "$module does not use kpool"
	# So it has no other way to defer its work.
	[[ ! $(modprobe --dump-modversions "$file") =~ workqueue|queue_(delayed_)?work ]] ||
		fail "$module still calls ${BASH_REMATCH[0]}"
}

# find_pool GLOB: sets pool to the only one that matches.
find_pool()
{
	# shellcheck disable=SC2206
	local found=("$POOLS"/$1)

	[[ ${#found[@]} == 1 && -e ${found[0]}/state ]] || fail "not one pool $1: $(ls "$POOLS")"
	pool=${found[0]##*/}
}

# expect_pool JQ_CONDITION
expect_pool()
{
	kpoolctl -j show "$pool" | jq -e "$1" >/dev/null || fail "not $1: $(kpoolctl show "$pool")"
}

# Prints "MODULE NAME" for each kind of task that the pool has run.
tasks_run()
{
	kpoolctl -j tasks "$pool" | jq -r 'map(select(.count > 0) | "\(.module) \(.name)") | sort[]'
}

# passed FIGURE VALUE
passed()
{
	(($(stat_of "$pool" "$1") > $2))
}

# Fails if fio has ended, as it does on a block that is wrong.
count_reads()
{
	kill -0 "$fio_pid" || fail "fio stopped early"
	read -r reads _ <"/sys/class/block/${device##*/}/stat"
}

# Waits until fio has read some blocks back, and the pool has run tasks meanwhile.
await_io()
{
	local reads before completed

	count_reads
	before=$reads completed=$(stat_of "$pool" completed)
	wait_for "count_reads; ((reads > $before + 128))"
	wait_for passed completed "$completed"
}

# tune_under_fio POLICY: leaves the pool with one worker and no queue.
tune_under_fio()
{
	await_io
	# Neither time-out may touch a request.
	kpoolctl set "$pool" reject_policy="$1" block_timeout_ms=1 queue_timeout_ms=1 \
		core_workers=12 max_workers=16
	kpoolctl prestart "$pool"
	wait_for passed workers 11
	await_io

	# Workers now come and go with each lull.
	kpoolctl set "$pool" core_workers=0 max_workers=3 queue_capacity=2 keepalive_ms=0 \
		growth=queue_first
	await_io
	set_setting "$pool" growth auto
	await_io

	set_setting "$pool" queue_capacity 0
	set_setting "$pool" max_workers 1
	wait_for "! passed workers 1"
	await_io
}

# The policy has its say only in a full pool.
await_overflow()
{
	wait_for passed saturated $(($(stat_of "$pool" saturated) + 10))
}

settled()
{
	stat_is "$pool" completed "$(stat_of "$pool" submitted)"
}

expect_every_task_ran()
{
	wait_for settled
	expect_pool '.rejected + .dropped + .caller_ran + .cancelled == 0'
}
