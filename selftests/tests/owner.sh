#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Who may do what.

set -u
# shellcheck source=selftests/tests/owner.bash
. "$(dirname "$0")/owner.bash"

TUNED=(
	core_workers=3 max_workers=23 queue_capacity=77 keepalive_ms=1234 core_timeout=1
	growth=workers_first reject_policy=block block_timeout_ms=11 queue_timeout_ms=12
	alarm_activity_pct=13 alarm_queue_pct=14 alarm_reject=15 alarm_wait_ms=16 alarm_run_ms=17
	alarm_silence_ms=18
)
# Each is the value that p has already.
ADMIN_ONLY=(nice=0 rt_priority=0 cpus=0-3 "owner=$ALICE" worker_limit=256 queue_limit=65536)

test_owner_tunes_by_sysfs_and_by_netlink()
{
	kpoolctl create q owner=$ALICE
	write_as $ALICE p "${TUNED[@]}"
	as_user $ALICE kpoolctl set q "${TUNED[@]}"
	expect_files p "${TUNED[@]}"
	expect_files q "${TUNED[@]}"

	as_user $ALICE kpoolctl set q core_timeout=default
	as_user $ALICE kpoolctl prestart q
	expect_files q core_timeout=0 stats/workers=3
	expect_logged '' "map(select(.uid == $ALICE and .result == \"ok\") | .via) ==
		[range(15) | \"sysfs\"] + [range(3) | \"netlink\"]"
}

test_owner_may_do_nothing_else()
{
	local word

	for word in "${ADMIN_ONLY[@]}" nice=default; do
		expect_fail 2 'CAP_SYS_ADMIN.*as root, outside any container$' \
			as_user $ALICE kpoolctl set p max_workers=9 "$word"
	done
	expect_fail 1 "^([^:]*: line 1: [^:]*: $DENIED.?){6}$" write_as $ALICE p "${ADMIN_ONLY[@]}"
	for word in 'shutdown p' 'destroy p' 'load p --noop' "create q owner=$ALICE" \
		'set default max_workers=9'; do
		# shellcheck disable=SC2086
		expect_fail 2 CAP_SYS_ADMIN as_user $ALICE kpoolctl $word
	done
	expect_untouched
	expect_defaults default growth=workers_first
	expect_pools default p
}

test_limits_bind_the_owner()
{
	kpoolctl set p worker_limit=20 queue_limit=2000
	expect_fail 1 '(out of range.*){3}' \
		write_as $ALICE p max_workers=21 core_workers=21 queue_capacity=2001
	expect_fail 2 worker_limit=20 as_user $ALICE kpoolctl set p core_workers=21
	expect_fail 2 queue_limit=2000 as_user $ALICE kpoolctl set p queue_capacity=2001
	expect_untouched worker_limit=20 queue_limit=2000
	write_as $ALICE p max_workers=20 queue_capacity=2000
	expect_files p max_workers=20 queue_capacity=2000
}

test_owner_cannot_add_real_time_workers()
{
	kpoolctl set p rt_priority=1
	expect_fail 1 "($NOT_PERMITTED.*){2}" write_as $ALICE p max_workers=17 core_workers=5
	expect_fail 2 'CAP_SYS_ADMIN' as_user $ALICE kpoolctl set p max_workers=17
	expect_untouched rt_priority=1

	write_as $ALICE p queue_capacity=9 max_workers=2
	expect_fail 2 CAP_SYS_ADMIN as_user $ALICE kpoolctl undo p
	expect_fail 2 CAP_SYS_ADMIN as_user $ALICE kpoolctl set p max_workers=default
	expect_files p queue_capacity=9 max_workers=2 core_workers=2
}

test_owner_undoes_only_what_it_could_set()
{
	kpoolctl set p max_workers=9
	expect_fail 2 "CAP_SYS_ADMIN.*owner, uid $ALICE" as_user $BOB kpoolctl undo p
	expect_match "$(as_user $ALICE kpoolctl undo p)" 'max_workers 9 -> 16$'
	kpoolctl set p max_workers=9 nice=1
	expect_fail 2 CAP_SYS_ADMIN as_user $ALICE kpoolctl undo p
	expect_untouched max_workers=9 nice=1
}

test_stranger_is_refused_and_logged()
{
	local fd

	expect_fail 2 "CAP_SYS_ADMIN.*as root.*owner, uid $ALICE$" \
		as_user $BOB kpoolctl set p max_workers=9
	expect_fail 2 CAP_SYS_ADMIN as_user $BOB kpoolctl prestart p
	expect_fail 2 'CAP_SYS_ADMIN.*container$' as_user $BOB kpoolctl destroy p
	# This one does not reach kpool.
	expect_fail 1 "$DENIED" write_as $BOB p max_workers=9
	exec {fd}>"$POOLS/p/max_workers"
	expect_fail 1 "$NOT_PERMITTED" as_user $BOB bash -c "echo 9 >&$fd"
	expect_untouched
	expect_logged p ".[1:] | all(.uid == $BOB and .result == \"EPERM\") and
		map(.op + \" \" + .via) ==
		[\"set netlink\", \"prestart netlink\", \"destroy netlink\", \"set sysfs\"] and
		.[0].changes.max_workers.new == 9"
}

test_owner_reads_the_log_of_its_own_pools_only()
{
	kpoolctl create other
	set_setting other nice 1
	expect_fail 2 CAP_SYS_ADMIN as_user $BOB kpoolctl destroy p
	expect_json "$(as_user $ALICE kpoolctl -j log)" \
		"map([.pool, .op, .uid]) == [[\"p\", \"create\", 0], [\"p\", \"destroy\", $BOB]]"
	expect_fail 2 CAP_SYS_ADMIN as_user $ALICE kpoolctl log other
	expect_fail 2 '^kpoolctl: [^:]*CAP_SYS_ADMIN.*as root' as_user $BOB kpoolctl log
	expect_fail 2 "owner, uid $ALICE" as_user $BOB kpoolctl log p

	# A name is no claim on the records of an earlier pool.
	kpoolctl destroy other
	kpoolctl create other owner=$ALICE
	expect_json "$(as_user $ALICE kpoolctl -j log other)" 'map(.op) == ["create"]'
}

test_user_namespace_neither_gives_nor_takes_rights()
{
	local as_root=(unshare --user --map-root-user)

	expect_fail 2 CAP_SYS_ADMIN as_user $BOB "${as_root[@]}" kpoolctl set p max_workers=9
	expect_fail 2 CAP_SYS_ADMIN as_user $BOB "${as_root[@]}" kpoolctl set default max_workers=9
	expect_fail 2 CAP_SYS_ADMIN as_user $BOB unshare --map-user=$ALICE kpoolctl prestart p
	expect_fail 1 "$DENIED" as_user $BOB "${as_root[@]}" tee "$POOLS/p/max_workers" <<<9
	expect_fail 2 CAP_SYS_ADMIN as_user $ALICE "${as_root[@]}" kpoolctl set p nice=1
	expect_untouched

	as_user $ALICE "${as_root[@]}" kpoolctl set p max_workers=9
	expect_logged p "map(.uid) == [0, $BOB, $BOB, $ALICE, $ALICE]"
	expect_json "$(as_user $ALICE "${as_root[@]}" kpoolctl -j log)" \
		'map(.uid) == [65534, 65534, 65534, 0, 0]'
}

# An owner of 0 must not hand every pool to root in a container.
test_root_of_a_container_owns_no_pool()
{
	local file=$POOLS/default/max_workers
	local contained=(unshare --pid --fork setpriv --bounding-set=-sys_admin --inh-caps=-sys_admin)

	expect_fail 2 'outside any container' "${contained[@]}" kpoolctl set default max_workers=9
	expect_fail 1 "$NOT_PERMITTED" "${contained[@]}" tee "$file" <<<9
	expect_fail 2 CAP_SYS_ADMIN "${contained[@]}" kpoolctl log
	expect_fail 2 CAP_SYS_ADMIN unshare --map-root-user kpoolctl set default max_workers=9
	expect_fail 1 "$NOT_PERMITTED" unshare --map-root-user tee "$file" <<<9
	expect_fail 2 CAP_SYS_ADMIN without_sys_admin kpoolctl set p max_workers=9
	expect_files default max_workers=16

	without_sys_admin kpoolctl set default max_workers=9
	expect_files default max_workers=9
	# Inside, the first two had the pid 1.
	expect_logged default "map(select(.reason).pid > $BASHPID) == [range(4) | true]"
}

# The kernel's own client shows every attribute, and fails on one that the spec lacks.
dump_by_the_spec()
{
	PYTHONPATH=$KPOOL_TOOLS/tools/net/ynl /usr/bin/python3 - "$KPOOL_TOP/uapi/kpool.yaml" <<-'END'
		import sys, lib
		family = lib.YnlFamily(sys.argv[1], "")
		subjects = "pool", "task", "worker", "alarm", "log"
		print([family.dump(subject + "-get", {}) for subject in subjects])
	END
}

test_anyone_reads_and_sees_no_kernel_address()
{
	local text

	kpoolctl set p alarm_run_ms=1
	kpoolctl load p --noop --wait >/dev/null
	occupy p 1
	wait_for "[[ \$(<$POOLS/p/alarms) == run ]]"
	text=$(as_user $BOB sh -ec "cd $POOLS/p; find . -type f -exec grep -H '' {} +
		for command in list 'show p' tasks; do kpoolctl -j \$command; done")
	expect_match "$text" "\./owner:$ALICE.*\"max_workers\": 16.*\"run_max_ns\""
	text+=$(dump_by_the_spec)
	expect_match "$text" "'serial'.*'buckets'.*'number'.*'threshold'.*'comm'"
	text+=$(dmesg)
	[[ ! $text =~ (^|[^0-9a-f])(ff[0-9a-f]{14}|-[0-9]{10,}|18[0-9]{18})|ptrval ]] ||
		fail "an address: ${BASH_REMATCH[0]}"
}

run_tests "$@"
