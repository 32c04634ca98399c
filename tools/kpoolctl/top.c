// SPDX-License-Identifier: GPL-2.0
#include "kpoolctl.h"

enum status run_top(struct call *call)
{
	return report_usage(call, "top is not written yet");
}
