# The public header is included as it is once installed.
PROJECT_FLAGS += -Iinclude

# The pre-inliner reads the profiled binary's debug information.
PACKAGES += libdw
LIBS += $(shell pkg-config --libs libdw)

# The program behind bench/preinliner, which a test runs too.
$(BUILD)/compare-marks: $(call objects,bench/marks) $(LIBRARY)
	$(link)
test: $(BUILD)/compare-marks
