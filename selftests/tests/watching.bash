# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Lets a test act inside one window of kpoolctl tasks or top, however slow the machine.

# shellcheck source=selftests/tests/interfaces.bash
. "$(dirname "$0")/interfaces.bash"

# is_between_reads PID: it is in clock_nanosleep, or was stopped there.
is_between_reads()
{
	local call

	{ read -r call _ <"/proc/$1/syscall"; } 2>/dev/null && [[ $call == 230 ]]
}

# is_in_state PID LETTERS: or is gone.
is_in_state()
{
	local state

	! { read -r _ _ state _ <"/proc/$1/stat"; } 2>/dev/null || [[ $2 == *$state* ]]
}

# stop_between_reads PID: false if the signal came too late. PID is stopped or gone either way.
stop_between_reads()
{
	wait_for "is_between_reads $1 || is_in_state $1 Z"
	kill -STOP "$1" 2>/dev/null || return
	wait_for is_in_state "$1" TZ
	is_between_reads "$1"
}
