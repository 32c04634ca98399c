# SPDX-License-Identifier: GPL-2.0
#
# Turns one test file's TAP into unnumbered lines of the whole run's. Whatever
# is amiss with the file as a whole becomes one more failure.
#
# Variables: label, to put before each name; status, the file's exit status.

/^TAP version|^# Totals:/ { next }

/^1\.\.[0-9]+/ {
	planned = substr($1, 4) + 0
	next
}

/^(not )?ok / {
	seen++
	ok = $1 == "ok"
	sub(/^(not )?ok [0-9]+ */, "")
	if (sub(/ *# SKIP *$/, ": skipped with no reason"))
		ok = 0
	failed += !ok
	print (ok ? "ok " : "not ok ") label " " $0
	next
}

sub(/^Bail out! */, "") {
	problem = $0
	next
}

{ print (/^#/ ? "" : "# ") $0 }

END {
	if (seen != planned)
		problem = problem (problem ? ", " : "") "ran " seen + 0 " of " planned + 0 " tests"
	else if (!problem && !planned)
		problem = "planned no tests"
	else if (!problem && !failed && status != "0")
		problem = "exit status " status
	if (problem)
		print "not ok " label " " problem
}
