// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <libsmartcols.h>

#include "output.h"

#define NUMBER_SIZE	32

/* Only ASCII is safe in every terminal: Unicode has controls of its own. */
char *printable(const char *bytes)
{
	char *text = need_memory(calloc(strlen(bytes) + 1, strlen("\\xff")));
	char *end = text;

	for (const unsigned char *c = (const unsigned char *)bytes; *c; c++)
		end += sprintf(end, *c >= ' ' && *c <= '~' ? "%c" : "\\x%02x", *c);
	return text;
}

/* Three digits, in a unit that the tool also reads. */
static void format_time(char text[NUMBER_SIZE], double time)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	size_t unit = 0;

	while (time >= 999.5 && unit + 1 < ARRAY_SIZE(units)) {
		time /= 1000;
		unit++;
	}
	snprintf(text, NUMBER_SIZE, "%.*f%s", unit ? (time < 99.95) + (time < 9.995) : 0, time,
		 units[unit]);
}

char *value_text(const char *key, json_t *value)
{
	char number[NUMBER_SIZE] = "-";
	char *text;

	if (json_is_integer(value) && !fnmatch("*_ns", key, 0))
		format_time(number, json_number_value(value));
	else if (json_is_integer(value))
		snprintf(number, sizeof(number), "%lld", json_integer_value(value));
	text = printable(json_string_length(value) ? json_string_value(value) : number);
	json_decref(value);
	return text;
}

static struct libscols_table *new_table(void)
{
	struct libscols_table *table = need_memory(scols_new_table());

	/* The cells are escaped already, and a narrow terminal must not cost a column. */
	scols_table_enable_noencoding(table, true);
	scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER);
	scols_table_set_column_separator(table, "  ");
	return table;
}

static void finish_table(struct libscols_table *table)
{
	if (scols_print_table(table))
		need_memory(NULL);
	scols_unref_table(table);
}

void print_fields(json_t *object)
{
	struct libscols_table *table = new_table();
	const char *key;
	json_t *value;

	scols_table_enable_noheadings(table, true);
	need_memory(scols_table_new_column(table, "KEY", 0, 0));
	need_memory(scols_table_new_column(table, "VALUE", 0, 0));
	json_object_foreach(object, key, value) {
		struct libscols_line *line = need_memory(scols_table_new_line(table, NULL));

		scols_line_refer_data(line, 0, printable(key));
		scols_line_refer_data(line, 1, value_text(key, json_incref(value)));
	}
	finish_table(table);
	json_decref(object);
}

static bool shows(const json_t *rows, const struct column *column)
{
	return json_object_get(json_array_get(rows, 0), column->key);
}

void print_table(json_t *rows, const struct column *columns)
{
	struct libscols_table *table = new_table();
	const struct column *column;

	for (column = columns; column->key; column++) {
		bool words = json_is_string(json_object_get(json_array_get(rows, 0), column->key));

		if (shows(rows, column))
			need_memory(scols_table_new_column(table, column->title, 0,
							   words ? 0 : SCOLS_FL_RIGHT));
	}
	for (size_t i = 0; i < json_array_size(rows); i++) {
		struct libscols_line *line = need_memory(scols_table_new_line(table, NULL));
		size_t cell = 0;

		for (column = columns; column->key; column++) {
			json_t *value = json_object_get(json_array_get(rows, i), column->key);

			if (shows(rows, column))
				scols_line_refer_data(line, cell++,
						      value_text(column->key, json_incref(value)));
		}
	}
	if (json_array_size(rows))
		finish_table(table);
	else
		scols_unref_table(table);
	json_decref(rows);
}
