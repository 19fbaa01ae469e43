# What `record` and `tune --run` start: the launcher that stands for the compilers, the native recorder's runtime,
# a plugin for qemu, and the programs that supervise and trace a command.

LAUNCHER = $(BUILD)/inlinesim-launcher
PLUGINS = $(BUILD)/inlinesim-recorder.so $(BUILD)/inlinesim-recorder-7.so
RECORDER_FILES = $(BUILD)/inlinesim-runtime.c $(PLUGINS)
C_HELPERS = $(BUILD)/inlinesim-supervisor $(BUILD)/inlinesim-tracer
all: $(RECORDER_FILES) $(LAUNCHER) $(C_HELPERS)

# They start with every command, so they link the C library alone.
$(BUILD)/inlinesim-supervisor: $(call objects,recorder/supervisor)
$(BUILD)/inlinesim-tracer: $(call objects,recorder/tracer)
$(C_HELPERS):
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@

# The user's compiler builds it, so it is installed as one source file.
$(BUILD)/inlinesim-runtime.c: recorder/native/counts.h recorder/native/runtime.c
	@mkdir -p $(@D)
	grep -hv '^#include "' $^ >$@
$(BUILD)/tidy/recorder/native/runtime.ok: PROJECT_FLAGS += -DCOUNTS_PATH='"counts"'

# qemu has no sanitizer's runtime, and the plugin's speed is the workload's.
$(BUILD)/inlinesim-recorder-7.so: PLUGIN_FLAGS = -DPLUGIN_VERSION=7
$(PLUGINS): $(wildcard recorder/*.[ch])
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -D_GNU_SOURCE $(WARNINGS) -I. $(PLUGIN_FLAGS) $(CPPFLAGS) $(filter-out -fsanitize=%,$(CFLAGS)) -O2 -shared -fPIC \
	    -fvisibility=hidden -pthread $(filter-out -fsanitize=%,$(LDFLAGS)) $(filter %.c,$^) -o $@

$(LAUNCHER): PACKAGES = glib-2.0 zlib
$(LAUNCHER): $(call objects,launcher) $(LIBRARY)
	$(link)
