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

# Loads the modules once for the whole file. Reloading them takes far longer than
# a case does, and each case undoes what it made. The next file unloads them.
load_once()
{
	_unload_modules || ktap_exit_fail_msg "cannot unload the modules"
	modprobe kpool_test || ktap_exit_fail_msg "cannot load kpool_test"
	MODULES=()
	_unload_modules()
	{
		:
	}
}

# add_groups GROUP...: makes a test of each case in them, named GROUP/CASE.
add_groups()
{
	local group files

	load_once
	for group; do
		eval "$group() { run_case $group/\$1; }"
		files=("$CASES/$group"/*)
		add_cases "$group" "${files[@]##*/}"
	done
}
