#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# kpoolctl top, down a pipe and in tmux.

set -u
# shellcheck source=selftests/tests/watching.bash
. "$(dirname "$0")/watching.bash"

TIME='[0-9.]+[num]?s'
REST=$'[^\n]*'

# A pool whose one worker is stuck, and whose queue is 90% full.
make_jammed_pool()
{
	kpoolctl create "$1" max_workers=1 queue_capacity=10 alarm_activity_pct=0 alarm_wait_ms=0 \
		alarm_queue_pct=90
	kpoolctl load "$1" --sleep 2ms --count 5 --name quick --wait >/dev/null
	kpoolctl load "$1" --sleep 3600s --count 10 --name $'stuck\e[2J' >/dev/null
	set_setting "$1" alarm_run_ms 1
	wait_for alarms_are "$1" queue run
}

# file_matches FILE REGEX
file_matches()
{
	[[ -e $SCRATCH/$1 && $(<"$SCRATCH/$1") =~ $2 ]]
}

# start_reader FILE ARGUMENT...: it ends with the test.
start_reader()
{
	: >"$SCRATCH/$1"
	kpoolctl top "${@:2}" >"$SCRATCH/$1" &
	wait_for file_matches "$1" .
}

# has_frames FILE COUNT TEXT: so many whole lines have TEXT in them.
has_frames()
{
	local line count=0

	while read -r line; do
		[[ $line != *"$3"* ]] || count=$((count + 1))
	done <"$SCRATCH/$1"
	((count >= $2))
}

term()
{
	tmux -S "$SCRATCH/tmux-$TERMINAL" -f /dev/null "$@"
}

# open_terminal COLUMNS LINES COMMAND: the screen stays after COMMAND, with its status.
open_terminal()
{
	TERMINAL=$BASHPID
	term new-session -d -x "$1" -y "$2" sh -c \
		"trap : INT; $3; echo status \$?; exec sleep 3600"
	defer eval 'term kill-server 2>/dev/null || true'
}

# shows REGEX [CAPTURE_OPTION]: waits until the screen matches, and sets SCREEN.
shows()
{
	local deadline=$((SECONDS + WAIT_LIMIT))

	while :; do
		SCREEN=$(term capture-pane -p "${@:2}")
		[[ ! $SCREEN =~ $1 ]] || return 0
		((SECONDS <= deadline)) || fail "no /$1/ on the screen:"$'\n'"$SCREEN"
	done
}

# press KEY... REGEX
press()
{
	term send-keys "${@:1:$#-1}"
	shows "${!#}"
}

# resize COLUMNS LINES REGEX
resize()
{
	term resize-window -x "$1" -y "$2"
	shows "$3"
}

test_plain_frames()
{
	local frame text

	make_jammed_pool web
	frame="[0-9:]{8}  2 pools, 1 in alarm  (since creation|last $TIME)  by ALARMS
POOL +STATE +WORKERS +ACTIVE +MAX +BUSY% +QUEUED +CAPACITY +FILL% +SCHED +IN/s +DONE/s +LOST/s \
+WAIT99 +RUN99 +ALARMS
web +running +1 +1 +1 +100 +9 +10 +90 +0 +"
	expect_match "$(as_nobody kpoolctl top --count 2 --interval 10ms)" \
		"^${frame}[0-9.]+ +[0-9.]+ +0 +$TIME +$TIME +queue run
default $REST

${frame}0 +0 +0 +- +- +queue run
default $REST$"

	text=$(kpoolctl top web --count 1)
	expect_match "$text" $'^[ -~\n]*$'
	expect_match "$text" "
alarm queue: 90%, threshold 90%
alarm run: [0-9]+ms, threshold 1ms, task stuck.x1b.2J
$REST max_workers=1 queue_capacity=10 .*
quick +kpool +5 .*
 *FROM +TO +WAIT +RUN
.* #+.*
 *[0-9]+ +[0-9]+ +sleeping +stuck.x1b.2J +kpool +$TIME$"
	expect_json "$(kpoolctl -j top web --count 1)" '.window_ns == null and
		(.pools | map([.name, .activity_pct, .queue_pct])) == [["web", 100, 90]] and
		(.alarms | map([.kind, .threshold])) == [["queue", 90], ["run", 1]] and
		(.histogram | length <= 8 and ([map(.wait), map(.run) | add] == [5, 5]) and
			all(.run == 0 or .to_ns > 2e6)) and
		(.workers | map(.task)) == ["stuck\u001b[2J"]'
}

test_sort_option()
{
	local column

	kpoolctl create a max_workers=1 queue_capacity=5000
	kpoolctl create z max_workers=99 queue_capacity=2000
	expect_json "$(for column in pool MAX queue_capacity; do
		kpoolctl -j top --count 1 --sort $column
	done)" 'map(.pools | map(.name[:1]) | add) == ["adz", "zda", "azd"]' --slurp
	kpoolctl load z --noop --wait
	expect_match "$(kpoolctl top --count 1 --sort 'done')" $'by DONE/s\n'"$REST"$'\nz '
}

test_bad_input()
{
	expect_fail 2 "unknown column 'x'; give one of POOL, .*, WAIT, RUN, ALARMS" \
		kpoolctl top --sort x
	expect_fail 2 'give 1 to' kpoolctl top --count 0
	expect_fail 2 'give 1ms to' kpoolctl top --interval 0s
	expect_fail 2 "did you mean 'default'" kpoolctl top defualt
	expect_fail 2 'cannot write the output: No space' eval 'kpoolctl top >/dev/full'
	rmmod kpool
	expect_fail 2 'not loaded' kpoolctl top
}

test_two_readers_see_empty_windows_and_then_right_ones()
{
	local reader

	kpoolctl create p max_workers=1
	kpoolctl load p --sleep 1ms --count 30 --wait
	start_reader fast p -j --interval 70ms
	start_reader slow p -j --interval 170ms
	wait_for has_frames slow 2 window_ns
	wait_for has_frames fast 2 window_ns
	kpoolctl load p --sleep 20ms --count 20 --wait
	for reader in fast slow; do
		wait_for has_frames $reader 3 '"completed":50'
	done
	kill %1 %2
	wait

	for reader in fast slow; do
		expect_json "$(<"$SCRATCH/$reader")" '.[0].tasks[0].count == 30 and
			(.[1:] | map(.tasks[0].count) | add) == 20 and
			all(.[1], .[-1]; .tasks[0].count == 0 and .tasks[0].run_max_ns == 0 and
				.histogram == [] and .pools[0].run_p99_ns == null and
				.pools[0].done_rate == 0) and
			all(.[1:][].tasks[0] | select(.count > 0); .run_p50_ns >= 19e6 and
				.run_mean_ns >= 20e6 and .run_p99_ns <= .run_max_ns)' --slurp
	done
	expect_json "$(kpoolctl -j tasks p)" '.[0].count == 50'
}

test_pool_made_anew_starts_from_nothing()
{
	kpoolctl create p
	kpoolctl load p --noop --count 100 --wait
	start_reader frames p -j --interval 100ms
	until stop_between_reads $!; do
		kill -CONT $!
	done
	kpoolctl destroy p
	kpoolctl create p
	kpoolctl load p --noop --count 3 --wait
	kill -CONT $!
	wait_for has_frames frames 2 '"completed":3,'
	kill $!
	wait
	expect_json "$(<"$SCRATCH/frames")" '(.[1:] | map(.tasks[0].count) | add) == 3 and
		all(.[].pools[]; .done_rate < 1e6) and
		any(.[].pools[]; .completed == 3 and .done_rate > 0)' --slurp
}

# No second frame ever comes, so the keys cannot be waiting for one.
test_keys_sort_select_and_open()
{
	make_jammed_pool web
	kpoolctl create big max_workers=99
	open_terminal 80 24 'kpoolctl top --interval 3600s'
	shows "3 pools, 1 in alarm.*
web $REST queue run
big .*
default .*q quit"
	shows $'\e''\[31m'"${REST}web " -e

	press '>' $'by POOL\n.*\nbig .*\ndefault .*\nweb '
	press r $'by POOL, reversed\n.*\nweb .*\ndefault .*\nbig '
	press Down Enter 'pool default .*growth=workers_first.*Esc back'
	press Escape 'by POOL, reversed'
	press Up Enter "pool web .*
quick .*FROM .* #.*sleeping +stuck.x1b.2J"
	resize 80 8 ' 1-4/[0-9]+$'
	press End "pool web .*sleeping +stuck$REST
q quit"
	press q '^status 0'
}

test_any_size_of_terminal()
{
	make_jammed_pool "$LONGEST_NAME"
	open_terminal 180 24 'COLUMNS=80 kpoolctl top --interval 3600s'
	shows "POOL +STATE .* ALARMS
$LONGEST_NAME +running "
	resize 36 10 "
POOL +BUSY% +FILL% +ALARMS
a23456~45678 +100 +90 +queue run
"
	resize 30 3 $'\nPOOL +BUSY% +ALARMS\na23456~45678 +100 +queue run$'
	press Down $'ALARMS\ndefault +0 +-$'
	resize 2 1 '^[0-9]{2}$'
	term send-keys Up Enter NPage End
	resize 180 24 "pool $LONGEST_NAME .*POOL +STATE .*Esc back"
}

test_pools_and_the_module_come_and_go()
{
	kpoolctl create m
	open_terminal 100 24 'kpoolctl top --interval 200ms'
	shows '2 pools.*q quit'
	term send-keys Down
	shows $'\e''\[(0;)?7m'"${REST}m +0 " -e
	kpoolctl create a
	shows $'3 pools.*\na '
	press Enter 'pool m  last '
	press t 'pool m  since creation'
	kpoolctl destroy m
	shows 'No such pool now'
	kpoolctl create m max_workers=7
	shows 'max_workers=7 '
	rmmod kpool
	shows 'module is not loaded'
	press Escape End Enter '0 pools.*module is not loaded'
	modprobe kpool
	shows $'1 pool, .*\ndefault '
	press C-c '^status 0'
}

test_suspend_and_resume()
{
	open_terminal 80 24 'PS1=ready: dash -i'
	shows ready:
	press 'kpoolctl top --interval 3600s' Enter 'q quit'
	press C-z "Stopped$REST"$'\nready:$'
	term resize-window -x 150
	press fg Enter 'POOL +STATE .*q quit'
	press q $'\nready:$'
	press 'stty -a' Enter ' icanon .* echo '
}

test_closed_terminal_ends_it_without_a_signal()
{
	local status=$SCRATCH/status-$BASHPID

	open_terminal 80 24 "trap '' HUP; kpoolctl top --interval 3600s; echo \$? >$status; exit"
	shows 'q quit'
	term kill-server
	wait_for file_matches "${status##*/}" '^[02]$'
}

test_terminal_without_a_screen_gets_plain_frames()
{
	local name

	open_terminal 80 24 "for TERM in unheard-of dumb; do
		export TERM; echo \$TERM; kpoolctl top --interval 3600s
	done"
	for name in unheard-of dumb; do
		shows "$name
kpoolctl: TERM ${REST}
[0-9:]{8}  1 pool, $REST
POOL $REST ALARMS
default "
		term send-keys C-c
	done
}

test_tasks_fit_a_narrow_terminal()
{
	kpoolctl load default --noop --name query --wait
	open_terminal 80 24 'kpoolctl tasks'
	shows "^POOL +NAME +MODULE +COUNT +RATE/s +REJECTED +DROPPED +FAILED
default +query +kpool +1 $REST

POOL +NAME +MODULE +TIME +MEAN +P50 +P95 +P99 +P99.9 +MAX
default +query +kpool +wait( +$TIME){6}
default +query +kpool +run( +$TIME){6}
status 0"
}

run_tests "$@"
