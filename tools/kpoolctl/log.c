// SPDX-License-Identifier: GPL-2.0
#include "kpoolctl.h"

enum status run_log(struct call *call)
{
	return report_usage(call, "log is not written yet");
}
