#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The operation log, and undo.

set -u
# shellcheck source=selftests/tests/changes.bash
. "$(dirname "$0")/changes.bash"

setup()
{
	kpoolctl create p
}

# last_seq POOL
last_seq()
{
	local lines seq

	lines=$(kpoolctl log "$1")
	read -r seq _ <<<"${lines##*$'\n'}"
	echo "$seq"
}

test_record_says_who_when_how_and_what()
{
	local began=$EPOCHREALTIME tool

	set_setting p core_workers 20
	kpoolctl set p cpus=1-2 reject_policy=block nice=0 &
	tool=$!
	wait $tool
	kpoolctl set p cpus=1-2
	expect_logged p 'map(del(.seq, .time))[1:] == [
		{pool: "p", op: "set", uid: 0, pid: '$BASHPID', comm: "'"$(<"/proc/$BASHPID/comm")"'",
		 via: "sysfs", result: "ok",
		 changes: {core_workers: {old: 4, new: 20}, max_workers: {old: 16, new: 20}}},
		{pool: "p", op: "set", uid: 0, pid: '$tool', comm: "kpoolctl", via: "netlink",
		 result: "ok", changes: {reject_policy: {old: "abort", new: "block"},
					 cpus: {old: "0-3", new: "1-2"}}}] and
		.[2].seq == .[1].seq + 1 and
		([.[0].time, '"$began"', .[1].time, .[2].time, now] | . == sort)'
	expect_match "$(kpoolctl log p)" "^SEQ +TIME +POOL +OP +UID +PID +COMM +VIA +RESULT +CHANGES
.* p +set +0 +$tool +kpoolctl +netlink +ok +reject_policy abort -> block, cpus 0-3 -> 1-2$"
}

test_log_outlives_a_pool()
{
	kpoolctl create q max_workers=8
	kpoolctl prestart q
	occupy q 1
	kpoolctl shutdown q
	kpoolctl shutdown q --now --wait
	kpoolctl destroy q
	make_private_pool
	dmsetup remove disk
	expect_logged q 'map(.op) == ["create", "prestart", "load", "shutdown", "stop", "destroy"] and
		map(.changes) == [{max_workers: {old: null, new: 8}}, {}, {}, {}, {}, {}]'
	expect_logged io 'map([.op, .via, .comm]) ==
		[["create", "module", "dmsetup"], ["destroy", "module", "dmsetup"]]'
	expect_eq "$(kpoolctl log never)" 'The log has no record of never.'
	expect_eq "$(kpoolctl -j log never)" '[]'
}

test_refusals_are_logged_with_their_reason()
{
	expect_fail 1 'out of range' set_setting p max_workers 999
	expect_fail 1 'Invalid argument' set_setting p nice junk
	expect_fail 2 max_workers kpoolctl set p core_workers=9 max_workers=5
	expect_fail 2 exists kpoolctl create p
	expect_fail 2 'no such pool' kpoolctl destroy nowhere
	expect_fail 2 unloaded kpoolctl shutdown default
	expect_logged '' 'map(select(.reason)) | map([.pool, .op, .via, .result] | join(" ")) == [
		"p set sysfs ERANGE", "p set sysfs EINVAL", "p set netlink EINVAL",
		"p create netlink EEXIST", "nowhere destroy netlink ENOENT",
		"default shutdown netlink EBUSY"] and
		(.[0] | .changes.max_workers.new == 999 and (.reason | test("worker_limit"))) and
		.[1].changes == {} and (.[2].changes | map(.new)) == [9, 5]'
	expect_match "$(kpoolctl log p)" ' ERANGE +max_workers[^(]*999 \([^)]*worker_limit'
}

test_hostile_comm_and_pool_name_stay_text()
{
	local name nice=0 text json

	for name in "$HOSTILE" $'\e]0;\xc2\x9b\x7f'; do
		ln -s "$BASH" "$SCRATCH/$name"
		"$SCRATCH/$name" -c "echo $((++nice)) >$POOLS/p/nice"
	done
	expect_match "$(raw 'do' pool_create "pool_name:string=$HOSTILE" , euid $BOB , \
		'do' pool_destroy "pool_name:string=$HOSTILE$LONGEST_NAME")" $'^EINVAL.*\nE'
	text=$(kpoolctl log)
	json=$(kpoolctl -j log)
	expect_plain "$text$json$(dmesg)"
	[[ $text == *" $HOSTILE_TEXT "*sysfs*" $HOSTILE_TEXT "*create* ]] || fail "$text"
	# shellcheck disable=SC2016
	expect_json "$json" '.[-4:] | .[0].comm == $text and .[1].comm == "\u001b]0;\u009b\u007f" and
		.[2].pool == $text and (.[3].pool | startswith($text + "a234"))' \
		--arg text "$HOSTILE_TEXT"
}

# tally: for each run of like records, oldest first, "COUNT UID RESULT".
tally()
{
	kpoolctl log | awk 'NR > 1 { print ($1 > seq ? $6 " " $10 : "out of order"); seq = $1 }' |
		uniq -c | xargs
}

test_flood_of_refusals_pushes_out_only_its_own()
{
	expect_eq "$(flood $ALICE 2 p)" '4 EPERM'
	expect_eq "$(flood $BOB 2600 p)" '5200 EPERM'
	expect_eq "$(flood $ALICE 1 p)" '2 EPERM'
	expect_eq "$(tally)" "2 0 ok 4 $ALICE EPERM 1018 $BOB EPERM 2 $ALICE EPERM"
}

# A dump that followed new records would never end, since they are quicker to make than to read.
test_log_can_be_read_during_a_flood()
{
	local flooder lines

	kpool-raw --times 1000000000 euid $BOB , 'do' "${NUMBERS[pool_prestart]}" \
		"${NUMBERS[pool_name]}:string=p" >"$SCRATCH/answers" &
	flooder=$!
	defer kill $flooder
	wait_for test -s "$SCRATCH/answers"
	lines=$(timeout "$WAIT_LIMIT" kpoolctl log | wc -l)
	((lines >= 3 && lines <= 3 + 1024)) || fail "$lines lines"
}

# The dump also takes many messages.
test_flood_of_changes_by_an_owner_spares_those_of_root()
{
	local seq

	kpoolctl set p owner=$ALICE nice=5
	seq=$(last_seq p)
	expect_eq "$(flood $BOB 1 p)" '2 EPERM'
	expect_eq "$(flood $ALICE 2100 p)" '4200 ok'
	expect_eq "$(tally)" "3 0 ok 2 $BOB EPERM 4093 $ALICE ok"
	expect_fail 2 'lists its changes' kpoolctl undo p $((seq + 3))
	kpoolctl undo p "$seq"
	expect_defaults p keepalive_ms=2 owner=0
}

test_undo_takes_back_the_latest_change_and_then_itself()
{
	local seq

	set_setting p nice 1
	kpoolctl set p max_workers=2 cpus=1,3 growth=workers_first
	seq=$(last_seq p)
	kpoolctl prestart p
	expect_fail 1 'Invalid' set_setting p nice junk
	set_setting default nice 2

	expect_eq "$(kpoolctl undo p)" "p: undid $seq: core_workers 2 -> 4, max_workers 2 -> 16,\
 growth workers_first -> queue_first, cpus 1,3 -> 0-3"
	expect_defaults p nice=1
	wait_for threads_are p 2
	wait_for workers_may_use 0-3

	expect_json "$(kpoolctl -j undo p)" '.op == "undo" and .result == "ok" and
		.undoes == .seq - 1 and .changes.cpus == {old: "0-3", new: "1,3"}'
	expect_defaults p nice=1 core_workers=2 max_workers=2 cpus=1,3 growth=workers_first
	wait_for workers_may_use 1,3
}

test_undo_of_an_older_change_needs_its_settings_unchanged()
{
	local seq

	kpoolctl set p max_workers=20 nice=1 cpus=1
	seq=$(last_seq p)
	set_setting p queue_capacity 7
	kpoolctl set p max_workers=30 cpus=2
	expect_fail 2 '^kpoolctl: p: [^;]*; max_workers is 30 by now, not 20; cpus is 2 by now, not 1;' \
		kpoolctl undo p "$seq"
	expect_defaults p max_workers=30 nice=1 cpus=2 queue_capacity=7
	expect_logged p 'last | .op == "undo" and .result == "ESTALE"'

	kpoolctl undo p
	kpoolctl undo p "$seq"
	expect_defaults p queue_capacity=7
}

test_undo_obeys_the_rules_of_today()
{
	local seq

	set_setting p max_workers 8
	seq=$(last_seq p)
	set_setting p worker_limit 10
	expect_fail 2 'worker_limit=10' kpoolctl undo p "$seq"
	expect_defaults p max_workers=8 worker_limit=10
}

test_undo_reaches_only_changes_of_the_present_pool()
{
	local cure="'kpoolctl log p' lists its changes" seq

	expect_fail 2 "$cure" kpoolctl undo p
	set_setting default nice 1
	set_setting p nice 1
	seq=$(last_seq p)
	expect_fail 1 Invalid set_setting p nice junk
	# Its creation, a refusal of undo, another pool's change, a refused set, and none.
	for seq in $((seq - 3)) $((seq - 2)) $((seq - 1)) $((seq + 1)) $((seq + (1 << 32))); do
		expect_fail 2 "$cure" kpoolctl undo p $seq
	done
	expect_files default nice=1
	expect_files p nice=1

	set_setting p nice 2
	seq=$(last_seq p)
	kpoolctl destroy p
	expect_fail 2 'no such pool' kpoolctl undo p "$seq"
	kpoolctl create p nice=2
	expect_fail 2 "$cure" kpoolctl undo p "$seq"
	expect_fail 2 "$cure" kpoolctl undo p
	expect_defaults p nice=2
}

test_bad_seq_undoes_nothing()
{
	local seq

	set_setting p nice 1
	for seq in '' 0 3x +3 ' -3' 0x3 18446744073709551619; do
		expect_fail 2 "bad SEQ.*kpoolctl log p" kpoolctl undo p "$seq"
	done
	expect_fail 1 "unexpected argument '4'" kpoolctl undo p 3 4
	expect_files p nice=1
}

run_tests "$@"
