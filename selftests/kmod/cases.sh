# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# lib.sh, and the shell's side of kpool_test.ko.

# shellcheck source=selftests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

MODULES=(kpool_test)
CASES=/sys/kernel/debug/kpool_test

# run_case GROUP/CASE [INPUT]
run_case()
{
	echo "${2-}" 2>/dev/null >"$CASES/$1" || fail "$1 failed: see the kernel's log"
}

# add_groups GROUP...: makes a test of each case in them, named GROUP/CASE. If the file has
# a function named GROUP, that is called with CASE to run it.
add_groups()
{
	local group files

	# Reloading the modules takes far longer than a case does.
	RELOAD=0
	modprobe kpool_test
	for group; do
		declare -F "$group" >/dev/null || eval "$group() { run_case $group/\$1; }"
		files=("$CASES/$group"/*)
		add_cases "$group" "${files[@]##*/}"
	done
}
