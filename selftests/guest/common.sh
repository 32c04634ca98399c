# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# What the host-side scripts share: where things are, and which kernels exist.

GUEST_DIR=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
TOP=${GUEST_DIR%/selftests/guest}

KPOOL_CACHE=$(realpath -m "${KPOOL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/kpool}")
KPOOL_BUILD=$(realpath -m "${KPOOL_BUILD:-$TOP/.build}")
export KPOOL_CACHE KPOOL_BUILD

# Debian keeps depmod and modprobe off an ordinary user's PATH.
PATH=$PATH:/usr/sbin:/sbin

# Each kernel, and what follows "linux-image-" in its Debian metapackage.
declare -A KERNELS=(
	[6.12]=6.12-amd64
	[6.1]=amd64
)
DEFAULT_KERNEL=6.12

say()
{
	echo "${0#"$TOP"/}: $*" >&2
}

die()
{
	say "$@"
	exit 1
}

# Prints the comment that opens the calling script.
usage()
{
	sed -n '4,/^$/s/^# \?//p' "$0"
}

# Lists the project's sources, less dotfiles and what any build left, from $TOP.
source_files()
{
	find "$TOP" -mindepth 1 \( -name '.*' -o -path "$KPOOL_BUILD" \) -prune -o -type f \
		! -name '*.[aod]' ! -name '*.ko' ! -name '*.mod' ! -name '*.mod.c' \
		! -name Module.symvers ! -name modules.order -printf '%P\n' | sort
}

# lock FILE: waits for FILE's lock, and holds it until the script exits.
lock()
{
	mkdir -p "${1%/*}"
	exec 9>"$1"
	flock 9
}
