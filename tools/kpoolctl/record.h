/* SPDX-License-Identifier: GPL-2.0 */
/* How monitor, log and undo show a record. The rules of output.h hold. */
#ifndef KPOOLCTL_RECORD_H
#define KPOOLCTL_RECORD_H

#include "log.h"
#include "output.h"

#define CLOCK_SIZE	32

/* Unix seconds, and the same as local date and time. Returns @text. */
json_t *clock_json(uint64_t time_ns);
const char *clock_text(uint64_t time_ns, char text[CLOCK_SIZE]);

/* {KEY: {old, new}}, and the same as "KEY OLD -> NEW, ..." in a string that the caller frees. */
json_t *changes_json(const struct kpool_record *record);
char *changes_text(const struct kpool_record *record);

json_t *record_json(const struct kpool_record *record);

#endif
