// SPDX-License-Identifier: GPL-2.0
#include "kpoolctl.h"

enum status run_monitor(struct call *call)
{
	return report_usage(call, "monitor is not written yet");
}
