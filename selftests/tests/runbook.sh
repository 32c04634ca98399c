#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Follows docs/runbook.md to the letter.

set -u
# shellcheck source=selftests/tests/interfaces.bash
. "$(dirname "$0")/interfaces.bash"
# shellcheck source=selftests/tests/manual.bash
. "$(dirname "$0")/manual.bash"

# has_printed INDEX: a condition; what that command has printed is what the page shows.
has_printed()
{
	OUTPUT=$(<"$SCRATCH/output")
	looks_like "$OUTPUT" "${OUTPUTS[$1]}"
}

# The harness shows this only after a failure.
show_output()
{
	printf 'The last output:\n%s\n' "${OUTPUT-}"
}

# prints_example INDEX: a condition, since the outage takes a moment to build up.
prints_example()
{
	eval "${COMMANDS[$1]}" >"$SCRATCH/output" && has_printed "$1"
}

# The reader ends a monitor with Ctrl-C, on having seen what the page shows.
watch_monitor()
{
	: >"$SCRATCH/output"
	eval "exec ${COMMANDS[$1]}" >"$SCRATCH/output" &
	wait_for has_printed "$1"
	kill $!
	wait $! || true
}

# follow STEP: runs the commands under that subheading.
follow()
{
	local i found=''

	for i in "${!COMMANDS[@]}"; do
		[[ ${STEPS[i]} == "$1" ]] || continue
		found=1
		if [[ ${COMMANDS[i]} == 'kpoolctl monitor'* ]]; then
			watch_monitor "$i"
		elif [[ ${OUTPUTS[i]} && ${COMMANDS[i]} != 'kpoolctl undo'* ]]; then
			wait_for prints_example "$i"
		else
			prints_example "$i" || fail "not as shown: ${COMMANDS[i]}"
		fi
	done
	[[ $found ]] || fail "no commands under '$1'"
}

fires()
{
	[[ " $(<"$POOLS/$1/alarms") " == *" $2 "* ]]
}

# expect_service POOL: it goes on finishing tasks, and refuses none.
expect_service()
{
	local rejected completed

	rejected=$(stat_of "$1" rejected) completed=$(stat_of "$1" completed)
	wait_for "((\$(stat_of $1 completed) >= $completed + 10))"
	expect_files "$1" "stats/rejected=$rejected"
}

# follow_section TITLE POOL KIND SETTING: the cure changes SETTING, and clears KIND.
follow_section()
{
	local before step

	defer show_output
	read_examples runbook.md "$1"
	follow Rehearsal
	before=$(setting_of "$2" "$4")
	wait_for fires "$2" "$3"
	for step in Symptom Alarm Diagnosis; do
		follow $step
	done
	wait_for fires "$2" "$3"
	follow Cure
	wait_for "! fires $2 $3"
	expect_service "$2"
	[[ $(setting_of "$2" "$4") != "$before" ]] || fail "the cure left $4 alone"

	follow 'Log and undo'
	expect_files "$2" "$4=$before"
}

end_rehearsal()
{
	follow 'End of the rehearsal'
	expect_pools default
}

test_requests_are_refused()
{
	follow_section 'Requests are refused' web reject max_workers
	wait_for fires web reject
	end_rehearsal
}

test_requests_time_out()
{
	follow_section 'Requests time out' api wait growth
	expect_files api stats/rejected=0
	end_rehearsal
}

test_a_task_hangs()
{
	follow_section 'A task hangs' store wait max_workers
	fires store run || fail "the run alarm cleared while the task still hangs"
	end_rehearsal
}

run_tests "$@"
