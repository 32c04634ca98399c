/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KPOOL_LIB_FAILURE_H
#define KPOOL_LIB_FAILURE_H

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define __printf(string, first)	__attribute((format(printf, string, first)))

/*
 * The library never prints or exits. A call that fails returns a negative errno
 * and leaves a sentence here, which may quote the caller's input unescaped.
 */
struct kpool_error {
	char text[512];
};

/* Returns -@code. */
int kpool_fail(struct kpool_error *error, int code, const char *format, ...) __printf(3, 4);
void kpool_error_append(struct kpool_error *error, const char *format, ...) __printf(2, 3);

#endif
