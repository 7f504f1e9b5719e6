# `make` builds; `make run` and `make test` first install what is missing.

BUILD ?= build
CFLAGS ?= -O2 -g
PACKAGES := glib-2.0 libcjson ncursesw libarchive md4c libseccomp

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla
package_flags = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I $(1) 2>/dev/null))
# RHEL 9 has the oldest GLib that we support. Using anything newer is a warning.
GLIB_FLOOR := -DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_68 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_68
C_DIALECT := -std=c11 -D_GNU_SOURCE $(GLIB_FLOOR) -I. $(call package_flags,$(PACKAGES)) $(call package_flags,check)
# The same objects go into the program and into the library that learners' programs load.
SHAREABLE := -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections
ALL_CFLAGS = $(C_DIALECT) $(WARNINGS) $(WERROR) -ffp-contract=off -pthread $(SHAREABLE) $(CFLAGS) $(SANITIZE)
LIBS := $(shell pkg-config --libs $(PACKAGES) 2>/dev/null) -lcsv -lm -ldl

sources_in = $(sort $(shell find $(1) -name '*.c' 2>/dev/null))
objects_of = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

LIBRARY_FOLDERS := base expr answers simt timing toolchain runtime course workspace grader tui
LIBRARY_SOURCES := $(call sources_in,$(LIBRARY_FOLDERS))
LIBRARY_OBJECTS := $(call objects_of,$(LIBRARY_SOURCES))
PROGRAM := $(BUILD)/warptutor

# Without this, make takes a folder x for a program to be built from a former x.c.
.SUFFIXES:
.PHONY: all clean
all: $(PROGRAM)

# This adds to LIBRARY_OBJECTS, which the others link.
include mk/isa.mk
include $(filter-out mk/isa.mk,$(sort $(wildcard mk/*.mk)))

$(PROGRAM): $(call objects_of,$(call sources_in,cli)) $(LIBRARY_OBJECTS)
	@echo "  LD $@"
	@$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/obj/%.o: %.c Makefile
	@echo "  CC $<"
	@mkdir -p $(@D)
	@$(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
