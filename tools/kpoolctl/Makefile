# SPDX-License-Identifier: GPL-2.0
#
# make [O=DIR] [tidy | clean]

O ?= .
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

PACKAGES := libnl-genl-3.0 inih jansson ncursesw smartcols
SOURCES := $(wildcard *.c ../lib/*.c)
HEADERS := $(wildcard *.h ../lib/*.h ../../uapi/*.h)
OBJECTS := $(addprefix $(O)/,$(subst ../lib/,lib-,$(SOURCES:.c=.o)))

FLAGS = -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Werror -iquote ../lib -I../../uapi \
	$(filter-out -D%,$(shell $(PKG_CONFIG) --silence-errors --cflags $(PACKAGES))) $(CPPFLAGS)

.PHONY: libraries tidy clean

$(O)/kpoolctl: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(shell $(PKG_CONFIG) --libs $(PACKAGES)) $(LDLIBS)

$(O)/%.o: %.c
	$(CC) $(FLAGS) $(CFLAGS) -c -o $@ $<

$(O)/lib-%.o: ../lib/%.c
	$(CC) $(FLAGS) $(CFLAGS) -c -o $@ $<

$(OBJECTS): $(HEADERS) Makefile | libraries

libraries:
	@$(PKG_CONFIG) --exists $(PACKAGES) || { echo 'kpoolctl needs the packages' \
		'pkg-config, libnl-genl-3-dev, libinih-dev, libjansson-dev, libncurses-dev' \
		'and libsmartcols-dev.' >&2; exit 1; }
	@mkdir -p $(O)

tidy:
	clang-tidy --quiet --header-filter='^[.]|/tools/' $(SOURCES) -- $(FLAGS)

clean:
	rm -f $(O)/kpoolctl $(OBJECTS)
