// SPDX-License-Identifier: GPL-2.0
#include "kpoolctl.h"

enum status run_undo(struct call *call)
{
	return report_usage(call, "undo is not written yet");
}
