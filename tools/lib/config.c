// SPDX-License-Identifier: GPL-2.0
/*
 * The syntax of a config file. inih reads the keys, values and comments, from lines that
 * next_line() hands it whole. Headers are read here: inih cuts one at 49 bytes or at a
 * glob's first ']', overlooks what follows it, and tells nothing of an empty section.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <ini.h>

#include "config.h"
#include "parse.h"
#include "suggest.h"

#define BOM		"\xef\xbb\xbf"
#define NO_BREAK_SPACE	"\xc2\xa0"
#define COMMENTS	";#"
#define BLANKS		" \t"

struct parser {
	struct kpool_conf *conf;
	struct kpool_section *section;	/* NULL until this file's first header */
	const char *file;
	const char *next, *end;
	int line;
	int err;
	struct kpool_error *error;
};

int kpool_fault_at(struct kpool_fault *fault, const char *file, int line, int err)
{
	snprintf(fault->file, sizeof(fault->file), "%s", file);
	fault->line = line;
	return err;
}

static int add_section(struct parser *parser, const char *name, bool glob)
{
	struct kpool_conf *conf = parser->conf;

	if (conf->count == KPOOL_CONF_SECTIONS_MAX)
		return kpool_fail(parser->error, E2BIG,
				  "more than %d sections; let a glob stand for pools that are alike",
				  KPOOL_CONF_SECTIONS_MAX);
	if (conf->count == conf->room) {
		int room = conf->room * 2 + 8;
		void *sections = reallocarray(conf->sections, room, sizeof(*conf->sections));

		if (!sections)
			return kpool_fail(parser->error, ENOMEM, "out of memory");
		conf->sections = sections;
		conf->room = room;
	}
	parser->section = &conf->sections[conf->count++];
	*parser->section = (struct kpool_section){
		.name = strdup(name), .glob = glob,
		.file = strdup(parser->file), .line = parser->line,
	};
	if (!parser->section->name || !parser->section->file)
		return kpool_fail(parser->error, ENOMEM, "out of memory");
	return 0;
}

/* No value needs quotes, but many other INI files have them. */
static char *unquote(char *text)
{
	size_t length = strlen(text);

	if (length < 2 || !strchr("\"'", *text) || text[length - 1] != *text)
		return text;
	text[length - 1] = '\0';
	return text + 1;
}

static int parse_header(struct parser *parser, char *header)
{
	char *last, *name;
	bool glob;

	header = kpool_trim(strsep(&header, COMMENTS));
	last = header + strlen(header) - 1;
	name = header + 1 + strspn(header + 1, BLANKS);
	if (*last != ']' || strncasecmp(name, "pool", strlen("pool")) != 0 ||
	    !strspn(name + strlen("pool"), BLANKS))
		return kpool_fail(parser->error, EINVAL,
				  "bad header '%.64s'; write [pool NAME] on a line of its own",
				  header);
	*last = '\0';
	name = unquote(kpool_trim(name + strlen("pool")));
	glob = strpbrk(name, KPOOL_GLOB_CHARS);
	return (glob ? kpool_check_pool_glob : kpool_check_pool_name)(name, parser->error) ?:
	       add_section(parser, name, glob);
}

static int parse_create(struct parser *parser, const char *text)
{
	static const char *const words[] = { "no", "yes", "false", "true", "off", "on", "0", "1" };
	struct kpool_section *section = parser->section;
	size_t word = 0;

	if (section->create_line)
		return kpool_fail(parser->error, EINVAL, "create is given twice; keep one");
	while (word < ARRAY_SIZE(words) && strcasecmp(text, words[word]) != 0)
		word++;
	if (word == ARRAY_SIZE(words))
		return kpool_fail(parser->error, EINVAL,
				  "create: unknown word '%.64s'; give yes or no", text);
	section->create = word % 2;
	section->create_line = parser->line;
	if (section->create && section->glob)
		return kpool_fail(parser->error, EINVAL,
				  "a glob cannot create pools; give each a section of its own");
	return 0;
}

/* The kernel never sees this if the pool is absent, or if a later section overrides one. */
static int check_workers(const struct kpool_settings *settings, struct kpool_error *error)
{
	int core = settings->value[KPOOL_A_SETTINGS_CORE_WORKERS];
	int max = settings->value[KPOOL_A_SETTINGS_MAX_WORKERS];

	if (!settings->given[KPOOL_A_SETTINGS_MAX_WORKERS] || core <= max)
		return 0;
	return kpool_fail(error, EINVAL,
			  "core_workers (%d) must not exceed max_workers (%d); change one, or leave it out",
			  core, max);
}

static int parse_key(struct parser *parser, char *key, char *text)
{
	struct kpool_section *section = parser->section;
	struct kpool_guess guess = { .typed = key };
	const struct kpool_setting *setting;

	if (!section)
		return kpool_fail(parser->error, EINVAL,
				  "'%.64s' is in no section; put [pool NAME] above it", key);
	if (!strcasecmp(key, "create"))
		return parse_create(parser, text);

	setting = kpool_find_setting(key, parser->error);
	if (setting) {
		section->lines[setting->attr] = parser->line;
		return kpool_parse_setting(key, text, &section->settings, parser->error) ?:
		       check_workers(&section->settings, parser->error);
	}
	kpool_guess_offer(&guess, "create");
	if (guess.nearest) {
		kpool_fail(parser->error, ENOENT, "unknown key '%.64s'", key);
		kpool_guess_append(&guess, parser->error);
	}
	return -ENOENT;
}

static int on_key(void *data, const char *header, const char *key, const char *text)
{
	struct parser *parser = data;

	(void)header;
	/* Both lie in inih's copy of the line, which it has finished with. */
	parser->err = parse_key(parser, (char *)key, unquote((char *)text));
	return !parser->err;
}

/* Lines end in LF, CRLF or CR. Files that were joined have a BOM in the middle. */
static int copy_line(struct parser *parser, char *line, int size)
{
	const char *start = parser->next, *end = start + strcspn(start, "\r\n");

	parser->line++;
	if (!*end && end != parser->end)
		return kpool_fail(parser->error, EILSEQ,
				  "a NUL byte, as in UTF-16 or a binary file; save it as UTF-8 text");
	if (end - start >= size)
		return kpool_fail(parser->error, E2BIG,
				  "the line is longer than %d bytes; shorten it", size - 1);
	parser->next = end + (strncmp(end, "\r\n", 2) ? 1 : 2);
	if (!strncmp(start, BOM, strlen(BOM)))
		start += strlen(BOM);
	snprintf(line, size, "%.*s", (int)(end - start), start);
	/* Text pasted from a web page has these. */
	while ((line = strstr(line, NO_BREAK_SPACE)))
		memset(line, ' ', strlen(NO_BREAK_SPACE));
	return 0;
}

static char *next_line(char *line, int size, void *data)
{
	struct parser *parser = data;
	char *start;

	if (parser->next >= parser->end)
		return NULL;
	parser->err = copy_line(parser, line, size);
	if (parser->err)
		return NULL;
	start = kpool_trim(line);
	if (*start == '[') {
		parser->err = parse_header(parser, start);
		*line = '\0';
	}
	return parser->err ? NULL : line;
}

/* Debian's inih takes its options at run time. */
static void set_up_inih(void)
{
	ini_max_line = KPOOL_CONF_LINE_MAX + 1;
	ini_inline_comment_prefixes = COMMENTS;
	ini_stop_on_first_error = true;
	/* Or an indented key would pass for more of the value above it. */
	ini_allow_multiline = false;
}

int kpool_conf_parse(struct kpool_conf *conf, const char *file, const char *text, size_t size,
		     struct kpool_fault *fault)
{
	struct parser parser = {
		.conf = conf, .file = file, .next = text, .end = text + size,
		.error = &fault->error,
	};

	set_up_inih();
	if (ini_parse_stream(next_line, &parser, on_key, &parser) && !parser.err)
		parser.err = kpool_fail(&fault->error, EINVAL,
					"the line has no '='; write KEY = VALUE, [pool NAME] or # COMMENT");
	return parser.err ? kpool_fault_at(fault, file, parser.line, parser.err) : 0;
}

void kpool_conf_free(struct kpool_conf *conf)
{
	for (int i = 0; i < conf->count; i++) {
		free(conf->sections[i].name);
		free(conf->sections[i].file);
	}
	free(conf->sections);
	*conf = (struct kpool_conf){};
}
