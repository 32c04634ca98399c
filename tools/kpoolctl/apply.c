// SPDX-License-Identifier: GPL-2.0
#include "kpoolctl.h"

enum status run_apply(struct call *call)
{
	return report_usage(call, "apply is not written yet");
}
