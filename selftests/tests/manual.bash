# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# For tests that run the examples of the manual.

# read_examples PAGE [SECTION]: for each command at a root prompt, sets COMMANDS,
# OUTPUTS to what the page says that it prints, and STEPS to its subheading.
read_examples()
{
	local line section='' step='' open=''

	COMMANDS=() OUTPUTS=() STEPS=()
	while IFS= read -r line; do
		case $line in
		'## '*) section=${line#'## '} step='' ;;
		'### '*) step=${line#'### '} ;;
		esac
		[[ $section == "${2-$section}" ]] || continue

		if [[ $line != '    '* ]]; then
			open=''
		elif [[ $line == '    # '* ]]; then
			COMMANDS+=("${line#'    # '}") OUTPUTS+=('') STEPS+=("$step")
			open=1
		elif [[ $open && ${COMMANDS[-1]} == *[\\\|] ]]; then
			COMMANDS[-1]+=$'\n'$line
		elif [[ $open ]]; then
			OUTPUTS[-1]+=$line$'\n'
		fi
	done <"$KPOOL_TOP/docs/$1"
	((${#COMMANDS[@]})) || fail "no commands in $*"
}

# shape_of TEXT: sets SHAPE to its lines, less what varies: spacing, numbers, quoted names.
shape_of()
{
	local words word line

	SHAPE=$'\n'
	while read -ra words; do
		line=''
		for word in "${words[@]}"; do
			[[ $word == @(*[0-9]*|\"*) ]] && line+=' N' || line+=" $word"
		done
		SHAPE+=$line$'\n'
	done <<<"$1"
}

# looks_like TEXT EXAMPLE: a condition; each line of EXAMPLE is in TEXT, in its shape.
looks_like()
{
	local actual line

	shape_of "$1"
	actual=$SHAPE
	shape_of "$2"
	while IFS= read -r line; do
		[[ -z $line || $actual == *$'\n'"$line"$'\n'* ]] || return
	done <<<"$SHAPE"
}
