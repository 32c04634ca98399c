# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # selftests/demo sets scratch
#
# The second part of selftests/demo: the two outages of docs/runbook.md. Each alarm
# has to fire, and to clear after the cure while the same load goes on.

ALARM_SECONDS=30

outage='' outage_jobs=()

# stage_outage POOL KEY=VALUE...: the load takes eight workers to keep up with.
stage_outage()
{
	show "kpoolctl create $*"
	outage=$1
	exec {notices}< <(exec kpoolctl monitor "$1")
	outage_jobs=($!)
	kpoolctl load "$1" --name ping --sleep 1ms --rate 20 --count 10000 >/dev/null &
	outage_jobs+=($!)
	kpoolctl load "$1" --name report --sleep 200ms --rate 40 --count 10000 >/dev/null &
	outage_jobs+=($!)
}

end_outage()
{
	[[ $outage ]] || return 0
	kill "${outage_jobs[@]}" || true
	wait "${outage_jobs[@]}" || true
	exec {notices}<&-
	kpoolctl destroy "$outage"
	outage=''
}

# await_alarm KIND STATE: prints the monitor's line on it.
await_alarm()
{
	local line=''

	until [[ $line == *" $1 "* && $line == *" $2"* ]]; do
		read -r -t $ALARM_SECONDS -u "$notices" line || fail "the $1 alarm is not $2"
	done
	echo "  monitor: $line"
}

# mend KIND DIAGNOSIS KEY=VALUE
mend()
{
	await_alarm "$1" firing
	show "kpoolctl tasks $outage"
	echo "  $(kpoolctl -j show "$outage" | jq -r "\"$2\"")"
	show "kpoolctl set $outage $3"
	await_alarm "$1" cleared
	show "kpoolctl log $outage | grep -v load"
	end_outage
}

demo_outages()
{
	heading "An outage: the pool is too small, and requests are refused"
	stage_outage web max_workers=4 queue_capacity=8 growth=workers_first
	mend reject '\(.active) of \(.max_workers) workers are busy, and the queue is full' \
		max_workers=32

	heading "Another: the queue is so long that the pool never grows, and requests wait"
	stage_outage api core_workers=2 max_workers=64 queue_capacity=10000
	mend wait '\(.queued) tasks wait, yet only \(.workers) of \(.max_workers) workers exist' \
		growth=workers_first
}
