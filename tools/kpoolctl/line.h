/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KPOOLCTL_LINE_H
#define KPOOLCTL_LINE_H

#include <jansson.h>

/* json.c. As print_json(), but on one line, and flushed. */
void print_json_line(json_t *value);

#endif
