#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# guest: kernels=6.12,6.1
#
# The rules of the kernel API, one to a case. The cases are in selftests/kmod.

set -u
# shellcheck source=selftests/kmod/cases.sh
. "$(dirname "$0")/../kmod/cases.sh"

add_groups create admission resize policy block drop cancel reentry move state
run_tests "$@"
