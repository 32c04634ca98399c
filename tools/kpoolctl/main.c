// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "kpoolctl.h"
#include "parse.h"

const struct command_option common_options[] = {
	{ OPT_JSON, "json", NULL, "print JSON; -j for short" },
	{ OPT_HELP, "help", NULL, "explain the tool, or one command; -h for short" },
	{ OPT_VERSION, "version", NULL, "print the version" },
	{}
};

static const struct command_option shutdown_options[] = {
	{ OPT_NOW, "now", NULL, "drop what can be dropped, and wake tasks that sleep" },
	{ OPT_WAIT, "wait", NULL, "return only when the pool has terminated" },
	{}
};

static const struct command_option load_options[] = {
	{ OPT_NOOP, "noop", NULL, "tasks that do nothing" },
	{ OPT_SPIN, "spin", "TIME", "tasks that each burn TIME of CPU, such as 50us" },
	{ OPT_SLEEP, "sleep", "TIME", "tasks that each sleep for TIME, such as 10ms or 2s" },
	{ OPT_COUNT, "count", "N", "submit N tasks instead of one" },
	{ OPT_RATE, "rate", "PER_S", "submit this many a second instead of all at once" },
	{ OPT_NAME, "name", "NAME", "their name in 'kpoolctl tasks' instead of 'load'" },
	{ OPT_WAIT, "wait", NULL, "return only when every task has ended" },
	{}
};

static const struct command_option tasks_options[] = {
	{ OPT_BY_POOL, "by-pool", NULL, "one sum for each pool" },
	{ OPT_BY_MODULE, "by-module", NULL, "one sum for each module that defines tasks" },
	{}
};

/* The first is the default. */
const struct command commands[] = {
	{
		.name = "list", .arguments = "", .run = run_list,
		.summary = "print a line for each pool",
	}, {
		.name = "show", .arguments = "POOL", .run = run_show,
		.summary = "print every setting and figure of a pool",
		.pool = REQUIRED,
	}, {
		.name = "tasks", .arguments = "[POOL] [--by-pool | --by-module]", .run = run_tasks,
		.summary = "print how long the tasks of each name waited and ran",
		.details = "The figures cover the pool's whole life. Reading them resets nothing.",
		.pool = OPTIONAL, .options = tasks_options,
	}, {
		.name = "create", .arguments = "POOL [KEY=VALUE...]", .run = run_create,
		.summary = "make a shared pool",
		.pool = REQUIRED, .settings = OPTIONAL,
	}, {
		.name = "set", .arguments = "POOL KEY=VALUE...", .run = run_set,
		.summary = "change settings, all of them or none",
		.details = "KEY=default goes back to the value that the pool was made with.\n"
			   "Given alone, core_workers and max_workers pull each other along.",
		.pool = REQUIRED, .settings = REQUIRED,
	}, {
		.name = "prestart", .arguments = "POOL", .run = run_prestart,
		.summary = "start all core workers ahead of any task",
		.pool = REQUIRED,
	}, {
		.name = "shutdown", .arguments = "POOL [--now] [--wait]", .run = run_shutdown,
		.summary = "close a shared pool to new tasks, for good",
		.details = "The backlog still runs. The pool stays listed until it is destroyed.",
		.pool = REQUIRED, .options = shutdown_options,
	}, {
		.name = "destroy", .arguments = "POOL", .run = run_destroy,
		.summary = "close a shared pool, wait for its tasks and remove it",
		.details = "'kpoolctl shutdown POOL --now' shortens the wait.",
		.pool = REQUIRED,
	}, {
		.name = "load", .run = run_load,
		.arguments = "POOL (--noop | --spin TIME | --sleep TIME) [OPTION...]",
		.summary = "rehearse a shared pool's settings with synthetic tasks",
		.details = "Returns once all are submitted, and leaves them running.\n"
			   "Ctrl-C cancels them. A refused task is counted, and is no failure.",
		.pool = REQUIRED, .options = load_options,
	},
	{}
};

/* The socket must not take the place of a closed stdout. Writes to the filler fail. */
static void fill_standard_descriptors(void)
{
	int fd;

	do
		fd = open("/dev/null", O_RDONLY);
	while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
}

static enum status dispatch(struct call *call)
{
	if (call->has[OPT_HELP]) {
		print_help(call->command);
		return STATUS_DONE;
	}
	if (call->has[OPT_VERSION]) {
		puts(call->has[OPT_JSON] ? "{\"version\": \"" KPOOLCTL_VERSION "\"}" :
					   "kpoolctl " KPOOLCTL_VERSION);
		return STATUS_DONE;
	}
	if (call->pool && kpool_check_pool_name(call->pool, &call->client.error))
		return report_failure(&call->client.error);
	return (call->command ?: commands)->run(call);
}

int main(int argc, char **argv)
{
	struct call call = {};
	enum status status;

	fill_standard_descriptors();
	status = parse_arguments(&call, argc, argv);
	if (status == STATUS_DONE)
		status = dispatch(&call);
	kpool_client_close(&call.client);

	if (fflush(stdout) || ferror(stdout)) {
		kpool_fail(&call.client.error, errno, "cannot write the output: %m");
		status = report_failure(&call.client.error);
	}
	return status;
}
