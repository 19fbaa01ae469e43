# `make` builds build/inlinesim, and those of its two helpers whose libraries are installed.
# `make test` runs the tests; `make lint` checks format and style. ./quickstart and ./check
# install the Debian packages first. docs/install.md lists the variables; make/ has the other targets.

VERSION := $(shell sed -n 's/^.define INLINESIM_VERSION "\(.*\)"/\1/p' include/inlinesim/inlinesim.h)
BUILD ?= build
# Inlining across files makes a sweep a quarter faster. With clang, that would need another linker.
FAT_LTO = -ffat-lto-objects
LTO = $(if $(findstring clang,$(shell $(CC) --version)),,-flto=auto $(FAT_LTO))
HARDENING = -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -fstack-protector-strong
DEBUG = -g
CFLAGS ?= -O3 $(DEBUG) $(HARDENING) $(LTO)
LDFLAGS ?= -Wl,-z,relro,-z,now
ifndef LLVM_CONFIG
LLVM_CONFIG := $(shell scripts/find-llvm $(BUILD)/obj/llvm-choice)
endif
MAIN_LLVM := $(firstword $(subst ., ,$(shell $(LLVM_CONFIG) --version 2>/dev/null)) 0)

# GSL's licence and Graphviz's do not mix, so each executable is given only the libraries that it needs.
COMMON_PACKAGES = glib-2.0 gmodule-no-export-2.0 jansson zlib libzstd libelf libdw yaml-0.1
PACKAGES = $(COMMON_PACKAGES) gsl
GRAPHVIZ_PACKAGES = libcgraph libgvc
package_flags = $(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags $(1)))
package_libs = $(shell pkg-config --libs $(1))

# GLib warns of any function that is newer than this.
OLDEST_GLIB = -DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_68 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_68
WARNINGS = -Wall -Wextra -Wconversion $(if $(WERROR),-Werror)
PROJECT_FLAGS := -std=gnu11 -D_GNU_SOURCE -fopenmp -ffp-contract=off $(WARNINGS) $(OLDEST_GLIB) -I. -Iinclude \
    $(call package_flags,$(PACKAGES))
LIBS = $(call package_libs,$(PACKAGES)) -liberty -lm

LLVM_INCLUDE := $(shell $(LLVM_CONFIG) --includedir 2>/dev/null)
NEW_ENOUGH := $(shell test $(MAIN_LLVM) -ge 19 && echo yes)
IMPORTER := $(if $(and $(NEW_ENOUGH),$(wildcard $(LLVM_INCLUDE)/llvm-c/Core.h)),$(BUILD)/inlinesim-import)
IMPORTER_PARTS = $(if $(IMPORTER),$(BUILD)/inlinesim-import.so $(BUILD)/inlinesim-import-with)
DRAWER := $(shell pkg-config --exists $(GRAPHVIZ_PACKAGES) && echo $(BUILD)/inlinesim-draw)
PROGRAMS = $(BUILD)/inlinesim $(IMPORTER) $(DRAWER)

# A quoted line for each part that this machine lacks the means to build.
LEFT_OUT = $(if $(IMPORTER),,'inlinesim-import, which reads IR and bitcode; it needs llvm-19-dev or newer') \
    $(if $(DRAWER),,'inlinesim-draw, for `dot` and `layout --draw`; it needs libgraphviz-dev') \
    $(if $(wildcard $(CHART_JS)),,'Chart.js, for `report`; it needs libjs-chart.js')

# The objects of some folders and their sub-folders.
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(sort $(wildcard $(addsuffix /*.c,$(1)) $(addsuffix /*/*.c,$(1)))))
# What a flag for one folder must be set on: its objects, and its marks of clang-tidy.
compiled = $(BUILD)/obj/$(1)/%.o $(BUILD)/tidy/$(1)/%.ok
# What the programs and the shared library are made of. Each takes only the members that it needs.
LIBRARY_FOLDERS = callgraph inliner sim notebooks-export folder library
LIBRARY = $(BUILD)/obj/core.a
link = $(CC) -fopenmp $(CFLAGS) $(LDFLAGS) $^ -Wl,--as-needed $(LIBS) -o $@

.PHONY: all clean
.DELETE_ON_ERROR:
all: $(PROGRAMS) $(IMPORTER_PARTS)
	@for part in $(LEFT_OUT); do echo "Left out: $$part" >&2; done

# One message in place of a compiler's error for each file.
MISSING = $(shell for name in $(PACKAGES); do pkg-config --exists $$name 2>/dev/null || echo $$name; done; \
    for name in xxhash.h libiberty.h; do \
        echo | $(CC) $(CPPFLAGS) -E -include $$name - >/dev/null 2>&1 || \
        echo | $(CC) $(CPPFLAGS) -E -include libiberty/$$name - >/dev/null 2>&1 || echo $$name; done)
$(BUILD)/obj/libraries-found:
	@missing='$(MISSING)'; [ -z "$$missing" ] || { echo "Install the development packages that have these" \
	    "headers and pkg-config names: $$missing. packages/build.txt has Debian's names." >&2; exit 1; }
	@mkdir -p $(@D) && touch $@

$(BUILD)/obj/%.o: %.c | $(BUILD)/obj/libraries-found
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(LIBRARY): $(call objects,$(LIBRARY_FOLDERS))
	rm -f $@ && $(AR) rcs $@ $^

# Each file in cli/commands is a command; the folder's date shows when one comes or goes.
$(BUILD)/obj/cli/main.o $(BUILD)/tidy/cli/main.ok: PROJECT_FLAGS += -DVERSION='"$(VERSION)"' \
    -DCOMMANDS='$(patsubst cli/commands/%.c,COMMAND(%),$(sort $(wildcard cli/commands/*.c)))'
$(BUILD)/obj/cli/main.o: cli/commands Makefile

$(BUILD)/inlinesim: $(call objects,cli) $(LIBRARY)
	$(link)

$(call compiled,draw): PROJECT_FLAGS += $(call package_flags,$(GRAPHVIZ_PACKAGES))
$(BUILD)/inlinesim-draw: PACKAGES = glib-2.0 jansson $(GRAPHVIZ_PACKAGES)
$(BUILD)/inlinesim-draw: $(call objects,draw)
	$(link)

clean:
	rm -rf $(BUILD)

include $(sort $(wildcard make/*.mk))
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
