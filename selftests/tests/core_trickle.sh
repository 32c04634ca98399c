#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A light load must not churn threads. This takes a minute of real time.

set -u
# shellcheck source=selftests/kmod/cases.sh
. "$(dirname "$0")/../kmod/cases.sh"

TIME_LIMIT=120

add_groups slow
run_tests "$@"
