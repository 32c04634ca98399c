// SPDX-License-Identifier: GPL-2.0
/* The shape of the command line. Each command judges its own values. */
#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "kpoolctl.h"
#include "suggest.h"

/* getopt_long() returns an option's id plus this, clear of any letter. */
#define FIRST_CODE	256

static struct option *add_options(struct option *next, const struct command_option *option)
{
	for (; option && option->name; option++)
		*next++ = (struct option){
			.name = option->name,
			.has_arg = option->value ? required_argument : no_argument,
			.val = FIRST_CODE + (int)option->id,
		};
	return next;
}

static enum status report_unknown_option(const struct call *call, const struct option *known,
					 const char *word)
{
	struct kpool_guess guess = { .typed = word + strspn(word, "-") };

	if (optopt >= FIRST_CODE)
		return report_usage(call, "'%.64s': that option takes no value", word);
	if (optopt)
		return report_usage(call, "unknown option '-%c'", optopt);
	for (; known->name; known++)
		kpool_guess_offer(&guess, known->name);
	if (guess.nearest)
		return report_usage(call, "unknown option '%.64s' (did you mean '--%s'?)", word,
				    guess.nearest);
	return report_usage(call, "unknown option '%.64s'", word);
}

/* Reads up to the command if that is not yet known, else to the end. Sets optind. */
static enum status parse_options(struct call *call, int argc, char **argv)
{
	struct option known[OPTION_COUNT + 1] = {};
	const char *letters = call->command ? ":jh" : "+:jh";
	int code, index = 0;

	add_options(add_options(known, common_options),
		    call->command ? call->command->options : NULL);
	optind = 0;
	while ((code = getopt_long(argc, argv, letters, known, &index)) != -1) {
		int id = code == 'j' ? OPT_JSON : code == 'h' ? OPT_HELP : code - FIRST_CODE;

		if (code == ':')
			return report_usage(call, "%.64s needs a value", argv[optind - 1]);
		if (id < 0)
			return report_unknown_option(call, known, argv[optind - 1]);
		if (call->value[id])
			return report_usage(call, "--%s is given twice", known[index].name);
		call->has[id] = true;
		call->value[id] = optarg;
	}
	return STATUS_DONE;
}

static enum status find_command(struct call *call, const char *word)
{
	struct kpool_guess guess = { .typed = word };
	struct kpool_error hint = {};

	for (const struct command *command = commands; command->name; command++) {
		if (!strcmp(word, command->name)) {
			call->command = command;
			return STATUS_DONE;
		}
		kpool_guess_offer(&guess, command->name);
	}
	kpool_guess_append(&guess, &hint);
	return report_usage(call, "unknown command '%.64s'%s", word, hint.text);
}

static enum status parse_operands(struct call *call, char **words)
{
	const struct command *command = call->command;

	if (command->pool != NEVER && *words)
		call->pool = *words++;
	if (command->pool == REQUIRED && (!call->pool || strchr(call->pool, '=')))
		return report_usage(call, "%s needs a pool's name first", command->name);

	if (command->settings == REQUIRED && !*words)
		return report_usage(call, "%s needs a KEY=VALUE", command->name);
	for (call->words = words; *words && !command->words; words++) {
		if (command->settings == NEVER)
			return report_usage(call, "unexpected argument '%.64s'", *words);
		if (!strchr(*words, '='))
			return report_usage(call, "'%.64s' is not KEY=VALUE", *words);
	}
	return STATUS_DONE;
}

enum status parse_arguments(struct call *call, int argc, char **argv)
{
	enum status status = parse_options(call, argc, argv);

	if (status == STATUS_DONE && optind < argc && !strcmp(argv[optind], "help")) {
		call->has[OPT_HELP] = true;
		optind++;
	}
	if (status != STATUS_DONE || optind >= argc)
		return status;

	argc -= optind;
	argv += optind;
	status = find_command(call, argv[0]) ?: parse_options(call, argc, argv);
	if (status != STATUS_DONE || call->has[OPT_HELP] || call->has[OPT_VERSION])
		return status;
	return parse_operands(call, argv + optind);
}
