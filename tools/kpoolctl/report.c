// SPDX-License-Identifier: GPL-2.0
/* Errors. The kernel gives the cause of a refusal; this adds the cure. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kpoolctl.h"
#include "output.h"
#include "suggest.h"

enum status report_failure(const struct kpool_error *error)
{
	char *text = printable(error->text);

	fflush(stdout);
	fprintf(stderr, "kpoolctl: %s\n", text);
	free(text);
	return STATUS_FAILED;
}

enum status report_usage(const struct call *call, const char *format, ...)
{
	struct kpool_error error;
	va_list args;

	va_start(args, format);
	vsnprintf(error.text, sizeof(error.text), format, args);
	va_end(args);
	kpool_error_append(&error, "; see 'kpoolctl %s%s--help'",
			   call->command ? call->command->name : "", call->command ? " " : "");
	report_failure(&error);
	return STATUS_USAGE;
}

static void explain_missing_pool(struct call *call, struct kpool_error *error)
{
	struct kpool_guess guess = { .typed = call->pool };
	struct kpool_pool *pools;
	int count = kpool_pool_list(&call->client, &pools);

	for (int i = 0; i < count; i++)
		kpool_guess_offer(&guess, pools[i].name);
	kpool_guess_append(&guess, error);
	kpool_error_append(error, "; 'kpoolctl list' names the pools");
	free(pools);
}

/* Root's are the only rights that always do. An owner's may, so say who that is. */
static void explain_rights(struct call *call, struct kpool_error *error)
{
	struct kpool_pool pool;
	int owner = 0;

	if (call->pool && !kpool_pool_get(&call->client, call->pool, &pool))
		owner = pool.settings.value[KPOOL_A_SETTINGS_OWNER];
	kpool_error_append(error, "; run this as root, outside any container");
	if (owner && (uid_t)owner != geteuid() && strstr(error->text, "pool's owner"))
		kpool_error_append(error, ", or as the pool's owner, uid %d", owner);
}

static void explain_by_pool(const struct kpool_pool *pool, int err, const char *cause,
			    struct kpool_error *error)
{
	switch (-err) {
	case EPERM:
		if (pool->kind == KPOOL_KIND_PRIVATE)
			kpool_error_append(error, "; it belongs to the module %s", pool->module);
		break;
	case EBUSY:
		if (strcmp(pool->name, "default") != 0)
			kpool_error_append(error, "; 'lsmod' shows which modules use kpool");
		break;
	case ESHUTDOWN:
		kpool_error_append(error, "; its state is %s: destroy it and create it anew",
				   kpool_word(kpool_state_words, pool->state));
		break;
	case EEXIST:
		kpool_error_append(error, "; choose another name, or use 'kpoolctl set'");
		break;
	case ENODATA:
		kpool_error_append(error, "; 'kpoolctl log %s' lists its changes", pool->name);
		break;
	case EINVAL:
	case ERANGE:
		kpool_settings_explain(&pool->settings, ~0U, cause, error);
		break;
	}
}

enum status report_refusal(struct call *call, int err)
{
	struct kpool_error cause = call->client.error, error = cause;
	struct kpool_pool pool;

	if (err == -ENODEV)
		return report_failure(&cause);

	if (call->pool)
		kpool_fail(&error, -err, "%s: %s", call->pool, cause.text);
	if (err == -EPERM && strstr(cause.text, "CAP_SYS_ADMIN"))
		explain_rights(call, &error);
	else if (call->pool && err == -ENOENT)
		explain_missing_pool(call, &error);
	else if (call->pool && !kpool_pool_get(&call->client, call->pool, &pool))
		explain_by_pool(&pool, err, cause.text, &error);
	return report_failure(&error);
}
