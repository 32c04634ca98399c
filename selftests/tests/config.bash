# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the tests of config files share. They run in $SCRATCH, so that errors name short paths.

# shellcheck source=selftests/tests/interfaces.bash
. "$(dirname "$0")/interfaces.bash"

setup()
{
	cd "$SCRATCH" || return
	chmod 755 .
}

# write FILE LINE...
write()
{
	printf '%s\n' "${@:2}" >"$1"
}

# expect_lines TEXT LINE...
expect_lines()
{
	local IFS=$'\n'

	expect_eq "$1" "${*:2}"
}

# expect_refusal LINE_NUMBER REGEX LINE...: a file of these lines is refused at that one.
expect_refusal()
{
	write bad.conf "${@:3}"
	expect_fail 2 "^bad.conf:$1: $2" kpoolctl apply bad.conf
}

# setting_is POOL SETTING VALUE: a condition, also for a pool that has yet to appear.
setting_is()
{
	local value

	read -r value 2>/dev/null <"$POOLS/$1/$2" && [[ $value == "$3" ]]
}
