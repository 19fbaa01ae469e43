# What `record` and `tune --run` start: a plugin for qemu, and the launcher that stands for the compilers.

LAUNCHER = $(BUILD)/inlinesim-launcher
RECORDER = $(BUILD)/inlinesim-recorder.so $(LAUNCHER)
SUPERVISOR = $(BUILD)/inlinesim-supervisor
all: $(RECORDER) $(SUPERVISOR)

# It starts with every command, so it links the C library alone.
$(SUPERVISOR): $(call objects,recorder/supervisor)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@

# qemu has no sanitizer's runtime, and the plugin's speed is the workload's.
$(BUILD)/inlinesim-recorder.so: $(wildcard recorder/*.[ch])
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -D_GNU_SOURCE $(WARNINGS) -I. $(CPPFLAGS) $(filter-out -fsanitize=%,$(CFLAGS)) -O2 -shared -fPIC \
	    -fvisibility=hidden -pthread $(filter-out -fsanitize=%,$(LDFLAGS)) $(filter %.c,$^) -o $@

$(LAUNCHER): PACKAGES = glib-2.0 zlib
$(LAUNCHER): $(call objects,launcher) $(LIBRARY)
	$(link)
