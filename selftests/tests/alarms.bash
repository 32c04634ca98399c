# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# What the tests of the alarms share. Every test has a monitor listening.

# shellcheck source=selftests/tests/interfaces.bash
. "$(dirname "$0")/interfaces.bash"

declare -A THRESHOLDS=(
	[activity]=alarm_activity_pct [queue]=alarm_queue_pct [reject]=alarm_reject
	[wait]=alarm_wait_ms [run]=alarm_run_ms
)
KINDS=(activity queue reject wait run)

setup()
{
	kpoolctl -j monitor >"$SCRATCH/notices" &
	defer kill $!
	wait_for "mark_notices && [[ -s $SCRATCH/notices ]]"
}

# Makes a change, which the monitor prints after all that the kernel sent before.
mark_notices()
{
	MARK=$((${MARK-7000000} + 1))
	set_setting default keepalive_ms $MARK
}

catch_up()
{
	mark_notices
	wait_for "read_notices && [[ \${NOTICES[*]} =~ \\\"new\\\":\\ ?$MARK ]]"
}

# A line that is still being written is left out.
read_notices()
{
	mapfile NOTICES <"$SCRATCH/notices"
	[[ ${NOTICES[*]: -1} != *[^$'\n'] ]] || unset 'NOTICES[-1]'
}

# make_pool POOL [KEY=VALUE...]: one worker, and no alarm but those given.
make_pool()
{
	local word words=("${@:2}")

	for word in "${THRESHOLDS[@]/%/=0}" max_workers=1; do
		[[ " ${*:2}" == *" ${word%=*}="* ]] || words+=("$word")
	done
	kpoolctl create "$1" "${words[@]}"
}

# submit POOL NAME COUNT: of tasks that sleep until the pool is stopped.
submit()
{
	kpoolctl load "$1" --sleep 3600s --name "$2" --count "$3" >/dev/null
}

# start_load POOL ARGUMENT...: in the background, until end_load POOL cancels it.
start_load()
{
	declare -gA LOADS
	kpoolctl load "$@" --wait >/dev/null &
	LOADS[$1]=$!
}

end_load()
{
	kill "${LOADS[$1]}"
	wait "${LOADS[$1]}"
}

# find_notices POOL KIND: sets FOUND to that alarm's notices, and STATES to their states.
find_notices()
{
	local line

	FOUND=() STATES=()
	read_notices
	for line in "${NOTICES[@]}"; do
		[[ $line =~ \"pool\":\ ?\"$1\" && $line =~ \"kind\":\ ?\"$2\" ]] || continue
		[[ $line =~ \"state\":\ ?\"([a-z]+)\" ]] || continue
		FOUND+=("$line")
		STATES+=("${BASH_REMATCH[1]}")
	done
}

# heard POOL KIND STATE...: a condition; that alarm's notices begin with these.
heard()
{
	find_notices "$1" "$2"
	[[ "${STATES[*]} " == "${*:3} "* ]]
}

# expect_heard POOL KIND [STATE...]: these are all its notices so far.
expect_heard()
{
	catch_up
	find_notices "$1" "$2"
	expect_eq "${STATES[*]}" "${*:3}" "notices of $2 on $1"
}

# read_field KEY INDEX: sets FIELD from one of the notices FOUND, or empties it.
read_field()
{
	FIELD=
	[[ ! ${FOUND[$2]} =~ \"$1\":\ ?\"?([^\",\}]*) ]] || FIELD=${BASH_REMATCH[1]}
}

# expect_notice POOL KIND INDEX (KEY=VALUE | KEY=LEAST..[MOST])...: waits for it.
expect_notice()
{
	local word want least most

	wait_for "find_notices $1 $2 && ((\${#FOUND[@]} > $3))"
	for word in "${@:4}"; do
		read_field "${word%%=*}" "$3"
		want=${word#*=}
		if [[ $want =~ ^([0-9]+)\.\.([0-9]*)$ && $FIELD ]]; then
			least=${BASH_REMATCH[1]} most=${BASH_REMATCH[2]:-$FIELD}
			((FIELD < least || FIELD > most)) || continue
		fi
		[[ $FIELD == "$want" ]] || fail "not $word: ${FOUND[$3]}"
	done
}

# watch_for MS: returns once the kernel has watched the pools for so long, so
# that an alarm that has not fired by then can be said not to fire.
watch_for()
{
	local pool=clock$((++clocks))

	make_pool $pool alarm_run_ms="$1"
	occupy $pool 1
	wait_for heard $pool run firing
}
clocks=0
