# SPDX-License-Identifier: GPL-2.0
#
# make O=DIR [tidy]

O ?= .
LIB := ../../tools/lib
SHARED := $(addprefix $(LIB)/,failure.c load.c transport.c)
FLAGS := -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Werror -iquote $(LIB) -I../../uapi \
	$(shell pkg-config --cflags libnl-genl-3.0)

.PHONY: tidy

$(O)/kpool-raw: kpool-raw.c $(SHARED) $(wildcard $(LIB)/*.h ../../uapi/*.h)
	$(CC) $(FLAGS) -O2 -o $@ $(filter %.c,$^) $(shell pkg-config --libs libnl-genl-3.0)

tidy:
	clang-tidy --quiet kpool-raw.c -- $(FLAGS)
