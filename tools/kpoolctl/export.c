// SPDX-License-Identifier: GPL-2.0
#include "kpoolctl.h"

enum status run_export(struct call *call)
{
	return report_usage(call, "export is not written yet");
}
