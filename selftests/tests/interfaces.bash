# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# What the tests of sysfs, netlink, the module parameters and kpoolctl share.

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

# These are written out, not read from kpool_tables.h, so that a slip there shows.
# The guest has four CPUs.
declare -A DEFAULTS=(
	[core_workers]=4 [max_workers]=16 [queue_capacity]=1024 [keepalive_ms]=60000
	[core_timeout]=0 [growth]=queue_first [reject_policy]=abort [block_timeout_ms]=10000
	[queue_timeout_ms]=0 [nice]=0 [rt_priority]=0 [cpus]=0-3 [worker_limit]=256
	[queue_limit]=65536 [alarm_activity_pct]=80 [alarm_queue_pct]=80 [alarm_reject]=1
	[alarm_wait_ms]=1000 [alarm_run_ms]=30000 [alarm_silence_ms]=120000 [owner]=0
)
# No two alike, and valid singly or together.
declare -A SAMPLES=(
	[core_workers]=3 [max_workers]=23 [queue_capacity]=77 [keepalive_ms]=1234
	[core_timeout]=1 [growth]=workers_first [reject_policy]=discard_oldest
	[block_timeout_ms]=2147483647 [queue_timeout_ms]=555 [nice]=-7 [rt_priority]=9
	[cpus]='0,2-3' [worker_limit]=300 [queue_limit]=70000 [alarm_activity_pct]=61
	[alarm_queue_pct]=97 [alarm_reject]=42 [alarm_wait_ms]=2500 [alarm_run_ms]=45000
	[alarm_silence_ms]=6789 [owner]=4321
)
declare -A RANGES=(
	[core_workers]='0 4096' [max_workers]='1 4096' [queue_capacity]='0 16777216'
	[keepalive_ms]='0 2147483647' [core_timeout]='0 1' [block_timeout_ms]='0 2147483647'
	[queue_timeout_ms]='0 2147483647' [nice]='-20 19' [rt_priority]='0 99'
	[worker_limit]='1 4096' [queue_limit]='0 16777216' [alarm_activity_pct]='0 100'
	[alarm_queue_pct]='0 100' [alarm_reject]='0 2147483647' [alarm_wait_ms]='0 2147483647'
	[alarm_run_ms]='0 2147483647' [alarm_silence_ms]='0 2147483647' [owner]='0 2147483647'
)
FIGURES=(
	workers active queued peak_workers peak_queued submitted completed rejected caller_ran
	dropped cancelled saturated scheduled
)
LONGEST_NAME=a23456789012345678901234567890123456789012345678
BAD_NAMES=('' . .. -a .a :a a/b 'a b' 'a%s' $'a\n' $'\xc3\xa9' "${LONGEST_NAME}9")

SAMPLE_WORDS=()
for key in "${!SAMPLES[@]}"; do
	SAMPLE_WORDS+=("$key=${SAMPLES[$key]}")
done

# read_numbers: puts the header's in NUMBERS, under names such as pool_set and settings_nice.
declare -A NUMBERS=()
read_numbers()
{
	local name rest number

	while read -r name rest; do
		[[ $name =~ ^KPOOL_(A|CMD)_([A-Z_]+) ]] || continue
		[[ $rest == '= 1,' ]] && number=0
		NUMBERS[${BASH_REMATCH[2],,}]=$((++number))
	done <"$KPOOL_TOP/uapi/kpool_netlink.h"
}

# raw WORD...: kpool-raw, with the names of read_numbers.
raw()
{
	local word name words=()

	for word; do
		name=${word%%:*}
		words+=("${NUMBERS[$name]-$name}${word#"$name"}")
	done
	kpool-raw "${words[@]}"
}

# expect_files POOL FILE=VALUE...
expect_files()
{
	local word value

	for word in "${@:2}"; do
		IFS= read -rd '' value <"$POOLS/$1/${word%%=*}" || true
		expect_eq "$value" "${word#*=}"$'\n' "$1/${word%%=*}"
	done
}

# expect_defaults POOL [KEY=VALUE...]: every setting but those given has its default.
expect_defaults()
{
	local key

	for key in "${!DEFAULTS[@]}"; do
		[[ " ${*:2}" == *" $key="* ]] || expect_files "$1" "$key=${DEFAULTS[$key]}"
	done
	expect_files "$@"
}

# expect_pools NAME...: these exist, and no others.
expect_pools()
{
	local pools=("$POOLS"/*)

	expect_eq "${pools[*]##*/}" "$*" pools
}

# expect_json JSON FILTER [JQ_OPTION...]
expect_json()
{
	# jq passes an empty input.
	[[ $1 ]] || fail "no JSON for $2"
	jq -e "${@:3}" "$2" <<<"$1" >/dev/null || fail "not $2: $1"
}

# expect_fields TEXT KEY=VALUE...: TEXT has a line of each key and its value.
expect_fields()
{
	local word

	for word in "${@:2}"; do
		expect_match $'\n'"$1"$'\n' $'\n'"${word%%=*} +${word#*=} *"$'\n'
	done
}

state_is()
{
	local state

	read -r state <"$POOLS/$1/state" && [[ $state == "$2" ]]
}

# alarms_are POOL [KIND...]: a condition on the whole of its alarms file.
alarms_are()
{
	local kinds

	IFS= read -r kinds <"$POOLS/$1/alarms" && [[ $kinds == "${*:2}" ]]
}

# The kernel's own netlink client.
ynl()
{
	/usr/bin/python3 "$KPOOL_TOOLS/tools/net/ynl/cli.py" --output-json \
		--spec "$KPOOL_TOP/uapi/kpool.yaml" "$@"
}

without_sys_admin()
{
	setpriv --bounding-set=-sys_admin --inh-caps=-sys_admin "$@"
}

# find_workers POOL: sets WORKERS to their pids.
find_workers()
{
	local dir name

	WORKERS=()
	for dir in /proc/[0-9]*; do
		if read -r name <"$dir/comm" && [[ $name == "kpool/$1/"* ]]; then
			WORKERS+=("${dir#/proc/}")
		fi
	done 2>/dev/null
}

# threads_are POOL COUNT: a condition, which also sets WORKERS.
threads_are()
{
	find_workers "$1"
	((${#WORKERS[@]} == $2))
}

# workers_have FIELD VALUE: a condition on a field of each of the WORKERS' stat,
# numbered as in proc(5). VALUE is a glob.
workers_have()
{
	local pid fields

	for pid in "${WORKERS[@]}"; do
		read -ra fields <"/proc/$pid/stat"
		# shellcheck disable=SC2053
		[[ ${fields[$1 - 1]} == $2 ]] || return
	done
	((${#WORKERS[@]}))
}

# workers_may_use LIST: a condition on the affinity of each of the WORKERS.
workers_may_use()
{
	local pid status

	for pid in "${WORKERS[@]}"; do
		IFS= read -rd '' status <"/proc/$pid/status" || true
		[[ $status == *$'Cpus_allowed_list:\t'"$1"$'\n'* ]] || return
	done
	((${#WORKERS[@]}))
}

# occupy POOL COUNT: submits tasks that sleep until the pool is stopped.
occupy()
{
	kpoolctl load "$1" --sleep 3600s --count "$2" >/dev/null
}
