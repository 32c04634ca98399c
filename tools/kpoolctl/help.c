// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdio.h>

#include "kpoolctl.h"

#define HELP_COLUMN	22

static void print_options(const struct command_option *option)
{
	puts("\nOptions:");
	for (; option->name; option++) {
		int used = printf("  --%s %s", option->name, option->value ?: "");

		printf("%*s%s\n", HELP_COLUMN - used, "", option->help);
	}
}

static void print_keys(void)
{
	char range[KPOOL_RANGE_SIZE];

	puts("\nKeys:");
	for (const struct kpool_setting *setting = kpool_setting_table; setting->name; setting++)
		printf("  %-*s%s\n%*s%s\n", HELP_COLUMN - 2, setting->name,
		       kpool_setting_range(setting, range), HELP_COLUMN + 2, "", setting->help);
}

static void print_overview(void)
{
	puts("Usage: kpoolctl [-j] [COMMAND]\n\n"
	     "Watch and retune the kernel's kpool thread pools.\n\n"
	     "Commands:");
	for (const struct command *command = commands; command->name; command++)
		printf("  %s%s%s\n      %s%s\n", command->name, *command->arguments ? " " : "",
		       command->arguments, command->summary,
		       command == commands ? " (the default)" : "");
	print_options(common_options);
	puts("\nExit status: 0 done, 1 wrong usage, 2 refused or failed.");
}

void print_help(const struct command *command)
{
	if (!command) {
		print_overview();
		return;
	}
	printf("Usage: kpoolctl [-j] %s%s%s\n\n%c%s.\n", command->name,
	       *command->arguments ? " " : "", command->arguments,
	       toupper((unsigned char)*command->summary), command->summary + 1);
	if (command->details)
		puts(command->details);
	if (command->options)
		print_options(command->options);
	if (command->settings != NEVER)
		print_keys();
}
