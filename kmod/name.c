// SPDX-License-Identifier: GPL-2.0
/* What a pool may be called, and finding such a name for a driver. */

#include <linux/ctype.h>

#include "registry.h"

static bool kpool_suits_name(char c, size_t i)
{
	return (isascii(c) && isalnum(c)) || strchr(i ? "_.:-" : "_", c);
}

int kpool_check_name(const char *name, const char **why)
{
	size_t i = 0;

	while (name[i] && kpool_suits_name(name[i], i))
		i++;
	if (i && i <= KPOOL_NAME_MAX && !name[i])
		return 0;
	return kpool_refuse(why, -EINVAL, "a pool name is 1 to " __stringify(KPOOL_NAME_MAX)
			    " letters, digits or _.:- and does not start with . : or -");
}

/* Numbers @name until no pool has it, cutting it short to make room. */
static void kpool_number_name(char *name)
{
	size_t length = strlen(name);
	char suffix[sizeof(".4294967295")];
	struct kpool *pool;
	unsigned int n;

	for (n = 2; (pool = kpool_find(name)); n++) {
		kpool_unref(pool);
		length = min_t(size_t, length, KPOOL_NAME_MAX - sprintf(suffix, ".%u", n));
		strscpy(name + length, suffix, KPOOL_NAME_MAX + 1 - length);
	}
}

struct kpool *__kpool_create_unique(const struct kpool_config *config, const char *module,
				    const char *format, ...)
{
	char name[KPOOL_NAME_MAX + 1];
	struct kpool *pool;
	va_list args;
	size_t i;

	do {
		va_start(args, format);
		vsnprintf(name, sizeof(name), format, args);
		va_end(args);
		for (i = 0; name[i]; i++)
			if (!kpool_suits_name(name[i], i))
				name[i] = '_';

		kpool_number_name(name);
		pool = __kpool_create(name, config, module);
	} while (pool == ERR_PTR(-EEXIST));
	return pool;
}
EXPORT_SYMBOL_GPL(__kpool_create_unique);
