#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Config files as people save them, and those that apply must refuse.

set -u
# shellcheck source=selftests/tests/config.bash
. "$(dirname "$0")/config.bash"

RELOAD=0

# expect_read PRINTF_FORMAT: such a file gives the pool "web" three settings.
expect_read()
{
	# shellcheck disable=SC2059
	printf "$1" >a.conf
	expect_eq "$(kpoolctl apply a.conf --dry-run 2>&1)" \
		'create web: max_workers=8, growth=workers_first, cpus=0-1'
}

test_line_ends_and_byte_order_marks()
{
	local end text='# Web|[pool web]|create=yes|max_workers=8||growth=workers_first|cpus=0-1'

	for end in '\n' '\r\n' '\r'; do
		expect_read "${text//|/$end}"
	done
	text=${text#*|}
	text=${text//|/\\r\\n}
	expect_read "\xef\xbb\xbf$text\r\n\xef\xbb\xbf[pool web]\r\n"
	expect_refusal 3 'nice: ' $'[pool web]\r' $'\r' $'nice = x\r'
}

test_indentation_case_separators_and_comments()
{
	expect_read ' [ Pool\tweb ] \n\tCreate=True\n  MAX_WORKERS : 8
		growth=Workers_First \n cpus:0-3:2/4'
	expect_read '; caf\xe9\n[pool web]# [x]\ncreate = on ; a\n  # nice = 1\nmax_workers = 8 # 9
		growth = workers_first\t;b\ncpus = 0, 1 #,2\n'
}

test_quotes_and_no_break_spaces()
{
	expect_read '[pool "web"]\ncreate = "yes"\nmax_workers\xc2\xa0=\xc2\xa08
		growth = \x27workers_first\x27\ncpus = "0,1" # two'
	expect_refusal 2 "nice: '\"1'' is not" '[pool web]' "nice = \"1'"
}

test_long_lines_are_read_whole_or_refused()
{
	local zeros

	printf -v zeros '0,%.0s' {1..2000}
	expect_read "# $zeros nice = 1\n[pool web]\ncreate=1\nmax_workers=8\ngrowth=workers_first
		cpus = ${zeros}1"
	expect_refusal 2 'cpus: the list is too long' '[pool web]' "cpus = $zeros${zeros}1"
	expect_refusal 2 'the line is longer than 8192 bytes' '[pool web]' "# $zeros$zeros$zeros"
}

test_bad_headers()
{
	local header

	for header in '[web]' '[pool]' '[poolweb]' '[pool web' '[pool web] nice = 1' '['; do
		expect_refusal 2 'bad header .* write \[pool NAME\]' '' "$header"
	done
	for header in '[pool ]' '[pool a b]' '[pool "web]' "[pool ${LONGEST_NAME}9]"; do
		expect_refusal 1 'bad pool name' "$header"
	done
	expect_refusal 1 'bad glob' '[pool web[0-9]'
	expect_refusal 1 "bad glob 'a\*.x1b'" $'[pool a*\e]'
}

test_bad_keys_and_values_change_nothing()
{
	local good=('[pool web]' 'create = yes' '[pool default]' 'nice = 1')

	expect_refusal 5 "unknown setting 'max_worker' .did you mean 'max_workers'" \
		"${good[@]}" 'max_worker = 1' 'junk'
	expect_refusal 5 "unknown key 'craete' .did you mean 'create'" "${good[@]}" 'craete = yes'
	expect_refusal 5 "create: unknown word 'maybe'" "${good[@]}" 'create = maybe'
	expect_refusal 6 'create is given twice' "${good[@]}" 'create = no' 'create = no'
	expect_refusal 5 'nice is given twice' "${good[@]}" 'nice = 2'
	expect_refusal 5 "max_workers: '0' is out of range" "${good[@]}" 'max_workers = 0'
	expect_refusal 5 "keepalive_ms: '1,000' is not" "${good[@]}" 'keepalive_ms = 1,000'
	expect_refusal 5 "keepalive_ms: '' is not" "${good[@]}" 'keepalive_ms ='
	expect_refusal 6 "the line has no '='" "${good[@]}" 'cpus = 0,' '  1' 'nice = x'
	expect_refusal 6 'a glob cannot create' "${good[@]}" '[pool a*]' 'create = yes'
	expect_refusal 7 'core_workers .9. must not exceed max_workers .5.' \
		"${good[@]}" '[pool absent]' 'max_workers = 5' 'core_workers = 9'

	write a.conf "${good[@]}"
	write b.conf 'nice = 2'
	expect_fail 2 "^b.conf:1: 'nice' is in no section" kpoolctl apply a.conf b.conf
	expect_fail 2 '^kpoolctl: c.conf: cannot read: No such file' kpoolctl apply a.conf c.conf
	expect_pools default
	expect_files default nice=0
}

test_what_is_not_a_config_file()
{
	printf '\xff\xfe[\0p\0' >a.conf
	expect_fail 2 '^a.conf:1: .*UTF-16.*save it as UTF-8' kpoolctl apply a.conf
	expect_fail 2 'more than 16 MiB' kpoolctl apply /dev/zero
	yes '[pool a]' | head -20001 >a.conf
	expect_fail 2 '^<stdin>:20001: more than 20000 sections' kpoolctl apply - <a.conf
	expect_fail 1 'apply needs a file' kpoolctl apply --dry-run
	expect_fail 2 'bad pool name' kpoolctl apply /dev/null --pool 'a*'
	mkdir empty
	expect_eq "$(kpoolctl apply empty /dev/null 2>&1 && echo fine)" fine
}

run_tests "$@"
