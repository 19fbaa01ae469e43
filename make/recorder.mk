# What `record` and `tune --run` start: the launcher that stands for the compilers, the native recorder's runtime, and a plugin for qemu.

LAUNCHER = $(BUILD)/inlinesim-launcher
RECORDER_FILES = $(BUILD)/inlinesim-runtime.c $(BUILD)/inlinesim-recorder.so
SUPERVISOR = $(BUILD)/inlinesim-supervisor
all: $(RECORDER_FILES) $(LAUNCHER) $(SUPERVISOR)

# It starts with every command, so it links the C library alone.
$(SUPERVISOR): $(call objects,recorder/supervisor)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@

# The user's compiler builds it, so it is installed as one source file.
$(BUILD)/inlinesim-runtime.c: recorder/native/counts.h recorder/native/runtime.c
	@mkdir -p $(@D)
	grep -hv '^#include "' $^ >$@
$(BUILD)/tidy/recorder/native/runtime.ok: PROJECT_FLAGS += -DCOUNTS_PATH='"counts"'

# qemu has no sanitizer's runtime, and the plugin's speed is the workload's.
$(BUILD)/inlinesim-recorder.so: $(wildcard recorder/*.[ch])
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -D_GNU_SOURCE $(WARNINGS) -I. $(CPPFLAGS) $(filter-out -fsanitize=%,$(CFLAGS)) -O2 -shared -fPIC \
	    -fvisibility=hidden -pthread $(filter-out -fsanitize=%,$(LDFLAGS)) $(filter %.c,$^) -o $@

$(LAUNCHER): PACKAGES = glib-2.0 zlib
$(LAUNCHER): $(call objects,launcher) $(LIBRARY)
	$(link)
