// SPDX-License-Identifier: GPL-2.0
/* Finds and reads the files of a config. */
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "config.h"

#define BYTES_MAX	((size_t)KPOOL_CONF_MIB_MAX << 20)

static int fail_to_read(const char *path, struct kpool_fault *fault)
{
	return kpool_fault_at(fault, path, 0, kpool_fail(&fault->error, errno, "cannot read: %m"));
}

static int read_stream(struct kpool_conf *conf, FILE *stream, const char *name,
		       struct kpool_fault *fault)
{
	size_t size, room = BYTES_MAX - conf->bytes;
	/* Pages that the text does not reach cost nothing. */
	char *text = malloc(room + 1);
	int err;

	if (!text)
		return fail_to_read(name, fault);
	size = fread(text, 1, room + 1, stream);
	if (ferror(stream)) {
		err = fail_to_read(name, fault);
	} else if (size > room) {
		err = kpool_fail(&fault->error, EFBIG,
				 "more than %d MiB of config in all; is this the right file?",
				 KPOOL_CONF_MIB_MAX);
		kpool_fault_at(fault, name, 0, err);
	} else {
		text[size] = '\0';
		conf->bytes += size;
		err = kpool_conf_parse(conf, name, text, size, fault);
	}
	free(text);
	return err;
}

static int read_file(struct kpool_conf *conf, const char *path, struct kpool_fault *fault)
{
	FILE *stream = fopen(path, "re");
	int err;

	if (!stream)
		return fail_to_read(path, fault);
	err = read_stream(conf, stream, path, fault);
	fclose(stream);
	return err;
}

/* As in a shell, which spares the hidden files that editors keep. */
static int is_config(const struct dirent *entry)
{
	return !fnmatch("*.conf", entry->d_name, FNM_PERIOD);
}

/* Not alphasort(): the order must be the same in every locale, and so at boot. */
static int compare_names(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

static int read_directory(struct kpool_conf *conf, const char *directory, struct kpool_fault *fault)
{
	const char *slash = directory[strlen(directory) - 1] == '/' ? "" : "/";
	struct dirent **entries;
	int count = scandir(directory, &entries, is_config, compare_names);
	int err = 0;

	if (count < 0)
		return fail_to_read(directory, fault);
	for (int i = 0; i < count; i++) {
		char path[PATH_MAX + sizeof(entries[i]->d_name)];

		snprintf(path, sizeof(path), "%s%s%s", directory, slash, entries[i]->d_name);
		err = err ?: read_file(conf, path, fault);
		free(entries[i]);
	}
	free(entries);
	return err;
}

int kpool_conf_read(struct kpool_conf *conf, const char *path, struct kpool_fault *fault)
{
	struct stat status;

	if (!strcmp(path, "-"))
		return read_stream(conf, stdin, "<stdin>", fault);
	if (!stat(path, &status) && S_ISDIR(status.st_mode))
		return read_directory(conf, path, fault);
	return read_file(conf, path, fault);
}
