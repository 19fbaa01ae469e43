# `make` builds build/inlinesim, and build/inlinesim-import when LLVM 19's headers are installed.
# `make test` runs the tests; `make lint` checks format and style. ./quickstart and ./check
# install the Debian packages first. Set BUILD to keep several configurations apart.

VERSION = 0.1.0
BUILD ?= build
# Inlining across files makes a sweep a quarter faster. With clang, that would need another linker.
CFLAGS ?= -O3 -g $(if $(findstring clang,$(shell $(CC) --version)),,-flto=auto -ffat-lto-objects)
LLVM_CONFIG ?= llvm-config-19

PACKAGES = glib-2.0 gmodule-no-export-2.0 jansson zlib libmd libcgraph libgvc gsl libelf yaml-0.1
system_headers = $(patsubst -I%,-isystem %,$(1))
PROJECT_FLAGS := -std=gnu11 -D_GNU_SOURCE -fopenmp -ffp-contract=off -Wall -Wextra -Wconversion -Werror -I. \
    $(call system_headers,$(shell pkg-config --cflags $(PACKAGES)))
LIBS := -Wl,--as-needed $(shell pkg-config --libs $(PACKAGES)) -liberty -lm
LLVM_INCLUDE := $(shell $(LLVM_CONFIG) --includedir 2>/dev/null)
LLVM_FLAGS = -isystem $(LLVM_INCLUDE)

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(sort $(filter-out tests/fuzz/% tests/samples/%,$(wildcard $(addsuffix /*.c,$(1)) $(addsuffix /*/*.c,$(1))))))
LIBRARY = $(BUILD)/libinlinesim.a
LIBRARY_OBJECTS = $(call objects,callgraph inliner sim)
EXPORT_OBJECTS = $(call objects,notebooks-export)
PROGRAMS = $(BUILD)/inlinesim $(if $(wildcard $(LLVM_INCLUDE)/llvm-c/Core.h),$(BUILD)/inlinesim-import)
link = $(CC) -fopenmp $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

.PHONY: all test lint format clean
.DELETE_ON_ERROR:
all: $(PROGRAMS)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(LIBRARY): $(LIBRARY_OBJECTS)
	rm -f $@ && $(AR) rcs $@ $^

# Each file in cli/commands is a command; the folder's date shows when one comes or goes.
MAIN_FLAGS = -DVERSION='"$(VERSION)"' \
    -DCOMMANDS='$(patsubst cli/commands/%.c,COMMAND(%),$(sort $(wildcard cli/commands/*.c)))'
$(BUILD)/obj/cli/main.o: PROJECT_FLAGS += $(MAIN_FLAGS)
$(BUILD)/obj/cli/main.o: cli/commands Makefile

$(BUILD)/inlinesim: $(call objects,cli) $(EXPORT_OBJECTS) $(LIBRARY)
	$(link)

$(BUILD)/obj/importer/%.o: PROJECT_FLAGS += $(LLVM_FLAGS)
$(BUILD)/inlinesim-import: $(call objects,importer) $(LIBRARY)
	$(link) $(shell $(LLVM_CONFIG) --ldflags --libs)

$(BUILD)/unit-tests: $(call objects,tests) $(EXPORT_OBJECTS) $(LIBRARY)
	$(link) -lcriterion

# TESTS=suite/name picks some; patterns are Criterion's.
test: all $(BUILD)/unit-tests
	INLINESIM=$(abspath $(BUILD))/inlinesim $(BUILD)/unit-tests $(if $(TESTS),--filter '$(TESTS)')

# The programs under datasets/ are inputs that wrap other people's libraries, and are not ours to lint.
C_FILES = $(shell find . -name '*.[ch]' -not -path './build/*' -not -path './datasets/programs/*' -printf '%P\n')
SCRIPTS = $(shell grep -rlIE '^\#!.*(bash|/sh)' . --exclude='*.md' --exclude-dir=build --exclude-dir=.git)
TIDY = $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))

lint: $(TIDY)
	clang-format-19 --dry-run --Werror $(C_FILES)
	shellcheck -x $(SCRIPTS)

$(BUILD)/tidy/%.ok: %.c .clang-tidy
	clang-tidy-19 --quiet $< -- $(PROJECT_FLAGS) $(LLVM_FLAGS) $(MAIN_FLAGS)
	@mkdir -p $(@D) && touch $@

format:
	clang-format-19 -i $(C_FILES)

clean:
	rm -rf $(BUILD)

include $(sort $(wildcard make/*.mk))
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
