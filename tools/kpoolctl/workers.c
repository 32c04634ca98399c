// SPDX-License-Identifier: GPL-2.0
#include "kpoolctl.h"

enum status run_workers(struct call *call)
{
	return report_usage(call, "workers is not written yet");
}
